// The camera itself. It is on from when the browser grants it until `signal` is aborted.

import { Failure } from "./service.js";

export const video = document.querySelector("#video");

const BLOCKED = "The camera is blocked. Allow it in the address bar or the system's settings, then start it again.";
const MISSING = "No camera was found. Plug one in, then start it again.";
const WORDS = { NotAllowedError: BLOCKED, SecurityError: BLOCKED, NotFoundError: MISSING, OverconstrainedError: MISSING };
const BUSY = "The camera would not start. Close any other program that uses it, then start it again.";
const LOST = "The camera was unplugged or turned off. Check it, then start it again.";

// Resolves once there are frames. `onLost` gets a Failure if they end of themselves.
export async function openCamera(signal, onLost) {
  if (!navigator.mediaDevices) {
    throw new Failure("camera", "The camera works only over HTTPS or on localhost. Choose a photo instead.");
  }
  try {
    const media = await navigator.mediaDevices.getUserMedia({ video: { width: 640, facingMode: "user" } });
    const release = () => {
      media.getTracks().forEach((track) => track.stop());
      if (video.srcObject === media) video.srcObject = null;
    };
    // A request cannot be withdrawn, so it may be granted after it was cancelled.
    if (signal.aborted) return release();
    signal.addEventListener("abort", release);
    // One check covers every way for a track to end, with an event or without.
    const watch = setInterval(() => media.active || onLost(new Failure("camera", LOST)), 250);
    signal.addEventListener("abort", () => clearInterval(watch));
    video.srcObject = media;
    await video.play();
  } catch (error) {
    throw new Failure("camera", WORDS[error.name] ?? BUSY);
  }
}

// Copies the present frame to `canvas`, and resolves to it as a JPEG.
export function capture(canvas) {
  canvas.width = video.videoWidth || 1;
  canvas.height = video.videoHeight || 1;
  canvas.getContext("2d").drawImage(video, 0, 0);
  return new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.85));
}
