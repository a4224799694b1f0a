// Streams the camera. A frame is sent when the last one has been answered, so nothing piles up.

const video = document.querySelector("#video");

// Resolves to a function that stops the stream.
export async function startCamera({ model, key, onResult, onClose }) {
  if (!navigator.mediaDevices) throw new Error("The camera needs HTTPS or localhost.");
  const media = await navigator.mediaDevices.getUserMedia({ video: { width: 640, facingMode: "user" } });
  video.srcObject = media;
  await video.play();

  const url = new URL(`classify/stream?${new URLSearchParams({ model })}`, location.href);
  url.protocol = url.protocol.replace("http", "ws");
  const socket = new WebSocket(url, key ? ["gpface", `bearer.${base64url(key)}`] : ["gpface"]);
  const frame = document.createElement("canvas");

  function sendFrame() {
    frame.width = video.videoWidth;
    frame.height = video.videoHeight;
    frame.getContext("2d").drawImage(video, 0, 0);
    frame.toBlob((blob) => socket.readyState === WebSocket.OPEN && socket.send(blob), "image/jpeg", 0.85);
  }

  function stop() {
    socket.onmessage = socket.onclose = null;
    socket.close();
    media.getTracks().forEach((track) => track.stop());
  }

  socket.onopen = sendFrame;
  socket.onclose = onClose;
  socket.onmessage = ({ data }) => {
    onResult(frame, JSON.parse(data));
    setTimeout(sendFrame, 30);
  };
  return stop;
}

function base64url(text) {
  const encoded = btoa(String.fromCharCode(...new TextEncoder().encode(text)));
  return encoded.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}
