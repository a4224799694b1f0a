// Wires the controls to the service.

import { startCamera } from "./camera.js";
import { clear, show } from "./draw.js";

const element = (id) => document.getElementById(id);
const model = () => element("model").value || "default";
let stopCamera = null;
let lastPhoto = null;
// Counts what the user has asked for, so that a late answer to an earlier request is dropped.
let turn = 0;

function report(text, isError = false) {
  // Screen readers announce every change, even to the same words.
  if (element("status").textContent !== text) element("status").textContent = text;
  element("status").classList.toggle("error", isError);
}

function describe({ faces, detector }) {
  return `${faces.length || "No"} ${faces.length > 1 ? "faces" : "face"} found (${detector}).`;
}

async function call(path, options = {}) {
  const key = element("key").value;
  const response = await fetch(path, { ...options, headers: key ? { Authorization: `Bearer ${key}` } : {} });
  if (response.status === 401) {
    element("key-form").hidden = false;
    throw new Error(key ? "That API key was refused." : "This service needs an API key.");
  }
  const body = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(body.detail ?? `The service answered ${response.status}.`);
  return body;
}

async function listModels() {
  const models = (await call("models")).models.filter(({ classifier }) => classifier !== "gallery");
  element("model").replaceChildren(...models.map(({ name }) => new Option(name, name, false, name === "default")));
  element("model-field").hidden = models.length < 2;
}

function endCamera() {
  turn += 1;
  stopCamera?.();
  stopCamera = null;
  element("camera").textContent = "Start the camera";
}

async function classifyPhoto(photo) {
  if (!photo) return;
  endCamera();
  const mine = turn;
  lastPhoto = photo;
  clear();
  report("Classifying…");
  const [result, bitmap] = await Promise.all([
    call(`classify?${new URLSearchParams({ model: model() })}`, { method: "POST", body: photo }),
    createImageBitmap(photo).catch(() => null),
  ]);
  if (mine !== turn) return;
  show(bitmap, result);
  report(describe(result) + (bitmap ? "" : " This browser cannot display the photo itself."));
}

async function toggleCamera() {
  const wasOn = stopCamera !== null;
  endCamera();
  if (wasOn) return report("The camera is off.");
  const mine = turn;
  lastPhoto = null;
  const stop = await startCamera({
    model: model(),
    key: element("key").value,
    onResult(frame, result) {
      if (result.error) return report(result.error.detail, true);
      show(frame, result);
      report(describe(result));
    },
    onClose() {
      endCamera();
      report(element("key-form").hidden ? "The stream was closed." : "The stream was closed. Check the API key.", true);
    },
  });
  if (mine !== turn) return stop();
  stopCamera = stop;
  element("camera").textContent = "Stop the camera";
}

function on(target, type, handler) {
  target.addEventListener(type, async (event) => {
    try {
      await handler(event);
    } catch (error) {
      report(error.message, true);
    }
  });
}

on(element("choose"), "click", () => element("file").click());
on(element("file"), "change", ({ target }) => {
  const [photo] = target.files;
  target.value = "";
  return classifyPhoto(photo);
});
on(element("camera"), "click", toggleCamera);
on(element("model"), "change", () => {
  if (!stopCamera) return classifyPhoto(lastPhoto);
  endCamera();
  return toggleCamera();
});
on(element("key-form"), "submit", async (event) => {
  event.preventDefault();
  await listModels();
  report("The key was accepted.");
  await classifyPhoto(lastPhoto);
});
on(document, "paste", (event) => classifyPhoto(event.clipboardData.files[0]));
on(document, "dragover", (event) => {
  event.preventDefault();
  document.body.classList.add("dragging");
});
on(document, "dragleave", () => document.body.classList.remove("dragging"));
on(document, "drop", (event) => {
  event.preventDefault();
  document.body.classList.remove("dragging");
  return classifyPhoto(event.dataTransfer.files[0]);
});
on(window, "load", listModels);
