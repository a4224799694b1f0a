// Wires the controls to the service.

import { openCamera, video } from "./camera.js";
import { clear, show } from "./draw.js";
import { chosenModel, listModels, picker } from "./models.js";
import { classifyPhoto } from "./photo.js";
import { Failure } from "./service.js";
import { stream } from "./stream.js";
import { carryVisitsOver, resetVisits, showVisits } from "./visits.js";

const LIST_MODELS_MS = 4000;
const element = (id) => document.getElementById(id);
// What the user asked for last. Aborting it ends all that it began, and silences its answers.
let task = new AbortController();
let streaming = new AbortController();
let camera = "off";
let lastPhoto = null;
let lacksKey = false;

function report(text, isError = false) {
  // Screen readers announce every change, even to the same words.
  if (element("status").textContent !== text) element("status").textContent = text;
  element("status").classList.toggle("error", isError);
}

function complain(error) {
  lacksKey ||= error.code === "unauthorized";
  report(error instanceof Failure ? error.message : "Something went wrong. Reload the page.", true);
  if (!(error instanceof Failure)) reportError(error);
}

function describe({ faces, detector }) {
  return `${faces.length || "No"} ${faces.length > 1 ? "faces" : "face"} found (${detector}).`;
}

function setCamera(state) {
  camera = state;
  element("camera").textContent = state === "on" ? "Stop the camera" : "Start the camera";
  element("cancel").hidden = state !== "starting";
}

// Ends whatever is under way, the camera included.
function newTask() {
  task.abort();
  streaming.abort();
  setCamera("off");
  video.hidden = true;
  clear();
  return (task = new AbortController()).signal;
}

function failing(signal) {
  return (error) => {
    if (signal.aborted) return;
    newTask();
    complain(error);
  };
}

async function showPhoto(photo) {
  if (!photo) return;
  const signal = newTask();
  lastPhoto = photo;
  resetVisits();
  report("Classifying…");
  try {
    const { result, picture } = await classifyPhoto(photo, chosenModel(), signal);
    if (signal.aborted) return;
    show(picture, result, { thumbnails: true });
    report(describe(result) + (picture ? "" : " The photo itself could not be shown."));
  } catch (error) {
    failing(signal)(error);
  }
}

async function startCamera() {
  const signal = newTask();
  lastPhoto = null;
  resetVisits();
  setCamera("starting");
  report("Waiting for the camera. Allow it if the browser asks.");
  await openCamera(signal, failing(signal)).catch(failing(signal));
  if (signal.aborted) return;
  setCamera("on");
  startStream();
}

function stopCamera() {
  newTask();
  report("The camera is off.");
}

function startStream() {
  streaming.abort();
  const { signal } = (streaming = new AbortController());
  resetVisits();
  showUnlabelled("The camera is on. Connecting…");
  stream({
    model: chosenModel(),
    signal,
    onResult(frame, result) {
      video.hidden = true;
      show(frame, result);
      showVisits(result.visits);
      report(describe(result));
    },
    onTrouble: ({ message }) => showUnlabelled(`${message} The camera is on, and the page keeps trying.`, true),
    onBreak: carryVisitsOver,
  }).catch(failing(signal));
}

// While the camera is on, its picture is always in view.
function showUnlabelled(text, isError = false) {
  clear();
  video.hidden = false;
  report(text, isError);
}

async function useKey(event) {
  event.preventDefault();
  const { signal } = task;
  try {
    await listModels();
  } catch (error) {
    return signal.aborted || complain(error);
  }
  lacksKey = false;
  if (signal.aborted) return;
  report("The key was accepted.");
  showPhoto(lastPhoto);
}

async function followModels() {
  if (!document.hidden && !lacksKey) {
    await listModels().catch(({ code }) => (lacksKey = code === "unauthorized"));
  }
  setTimeout(followModels, LIST_MODELS_MS);
}

const on = (target, type, handler) => target.addEventListener(type, handler);

on(element("choose"), "click", () => element("file").click());
on(element("file"), "change", ({ target }) => {
  const [photo] = target.files;
  target.value = "";
  showPhoto(photo);
});
// A second click while it starts is impatience, not a wish to stop.
on(element("camera"), "click", () => ({ off: startCamera, on: stopCamera })[camera]?.());
on(element("cancel"), "click", () => {
  stopCamera();
  element("camera").focus();
});
on(window, "pagehide", () => camera === "off" || stopCamera());
on(picker, "change", () => (camera === "on" ? startStream() : showPhoto(lastPhoto)));
on(element("key-form"), "submit", useKey);
on(element("key"), "change", () => (lacksKey = false));
on(document, "paste", (event) => showPhoto(event.clipboardData.files[0]));
on(document, "dragover", (event) => {
  event.preventDefault();
  document.body.classList.add("dragging");
});
on(document, "dragleave", () => document.body.classList.remove("dragging"));
on(document, "drop", (event) => {
  event.preventDefault();
  document.body.classList.remove("dragging");
  const [photo] = event.dataTransfer.files;
  if (photo) showPhoto(photo);
  else report("That was not a file. Save the picture first, then drop it here.", true);
});

const loading = task.signal;
listModels().catch((error) => loading.aborted || complain(error));
setTimeout(followModels, LIST_MODELS_MS);
