// Streams the camera, and connects again whenever it must. A frame is sent when the last one has
// been answered, so nothing piles up.

import { capture } from "./camera.js";
import { call, Failure, failure, key, modelQuery } from "./service.js";

const STALE_MS = 2500;
const DEAD_MS = 15000;
const RETRY_MS = 1000;
const LONGEST_RETRY_MS = 5000;
const BETWEEN_FRAMES_MS = 30;
const REFUSED = "The service is full, or a proxy does not let the camera's stream through.";

// Runs until `signal` is aborted, and rejects if only the user can put things right.
export async function stream({ model, signal, onResult, onTrouble, onBreak }) {
  const trouble = (error) => signal.aborted || onTrouble(error);
  let wait = RETRY_MS;
  while (!signal.aborted) {
    const wasOpen = await connect(model, signal, onResult, trouble);
    if (signal.aborted) return;
    onBreak();
    if (wasOpen) trouble(new Failure("closed", "The connection to the service was lost."));
    const reason = await whyClosed(model, signal);
    if (["unauthorized", "unknown_model", "unreadable_model"].includes(reason?.code)) throw reason;
    if (reason || !wasOpen) trouble(reason ?? new Failure("refused", REFUSED));
    wait = wasOpen ? RETRY_MS : Math.min(1.5 * wait, LONGEST_RETRY_MS);
    await new Promise((resolve) => setTimeout(resolve, wait));
  }
}

// A browser does not tell why a WebSocket failed, so ask over HTTP.
async function whyClosed(model, signal) {
  try {
    const listing = await call("models", { signal });
    const found = listing.models.find(({ name }) => name === (model || listing.default));
    if (!found || found.damaged) return failure({ code: found ? "unreadable_model" : "unknown_model" });
    return null;
  } catch (error) {
    return error;
  }
}

// Resolves when the connection ends, to whether it ever opened.
function connect(model, signal, onResult, onTrouble) {
  const url = new URL(`classify/stream?${modelQuery(model)}`, location.href);
  url.protocol = url.protocol.replace("http", "ws");
  const socket = new WebSocket(url, key() ? ["gpface", `bearer.${base64url(key())}`] : ["gpface"]);
  const frame = document.createElement("canvas");
  let resolve;
  const promise = new Promise((settle) => (resolve = settle));
  let wasOpen = false;
  let timers = [];

  function setTimers(...plans) {
    timers.forEach(clearTimeout);
    timers = plans.map(([action, ms]) => setTimeout(action, ms));
  }

  function awaitAnswer() {
    setTimers([() => onTrouble(failure({ code: "silent" })), STALE_MS], [end, DEAD_MS]);
  }

  async function sendFrame() {
    const jpeg = await capture(frame);
    if (socket.readyState !== WebSocket.OPEN) return;
    socket.send(jpeg);
    awaitAnswer();
  }

  function end() {
    setTimers();
    signal.removeEventListener("abort", end);
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
    resolve(wasOpen);
  }

  signal.addEventListener("abort", end);
  socket.onclose = end;
  socket.onopen = () => {
    wasOpen = true;
    sendFrame();
  };
  socket.onmessage = ({ data }) => {
    const result = JSON.parse(data);
    setTimers([sendFrame, result.error ? RETRY_MS : BETWEEN_FRAMES_MS]);
    if (result.error) onTrouble(failure(result.error));
    else onResult(frame, result);
  };
  awaitAnswer();
  return promise;
}

function base64url(bytes) {
  return btoa(bytes).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}
