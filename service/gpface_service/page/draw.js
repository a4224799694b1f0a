// Shows a result: boxes, eyes and tags on the canvas, and the same in words beside it.

import { percent, showList } from "./list.js";

const LONGEST_SIDE = 1280;
const canvas = document.querySelector("#view");
let redraw = null;
addEventListener("resize", () => redraw?.());

export function clear() {
  canvas.hidden = true;
  redraw = null;
  showList([]);
}

// `source` is null if the picture itself cannot be shown.
export function show(source, { image, faces }, { thumbnails = false } = {}) {
  const entries = faces.map((face, index) => ({
    face,
    verdict: face.smoothed ?? face,
    number: face.track_id ?? index + 1,
  }));
  showList(entries, thumbnails ? source : null, image);
  redraw = () => draw(source, image, entries);
  redraw();
}

function draw(source, image, entries) {
  const scale = LONGEST_SIDE / Math.max(image.width, image.height);
  canvas.hidden = false;
  canvas.width = Math.max(1, image.width * scale);
  canvas.height = Math.max(1, image.height * scale);
  const context = canvas.getContext("2d");
  context.fillStyle = "#888";
  context.fillRect(0, 0, canvas.width, canvas.height);
  if (source) context.drawImage(source, 0, 0, canvas.width, canvas.height);
  // One CSS pixel, so that lines and text keep their size on a phone.
  const unit = canvas.width / (canvas.clientWidth || 1);
  context.font = `600 ${14 * unit}px system-ui, sans-serif`;
  const boxes = entries.map(({ face: { box } }) => [box.x, box.y, box.width, box.height].map((v) => v * scale));
  const taken = [...boxes];
  entries.forEach((entry, index) => {
    context.strokeStyle = context.fillStyle = entry.verdict.uncertain ? "#f2b01e" : "#0b6bcb";
    drawOutline(context, unit, scale, boxes[index], entry);
    drawTag(context, unit, boxes[index], entry, taken);
  });
}

function drawOutline(context, unit, scale, box, { face: { eyes }, verdict }) {
  const line = Math.max(unit, Math.min(3 * unit, box[2] / 30));
  context.lineWidth = line;
  context.setLineDash(verdict.uncertain ? [3 * line, 2 * line] : []);
  context.strokeRect(...box);
  for (const [x, y] of [eyes.left, eyes.right]) {
    context.beginPath();
    context.arc(x * scale, y * scale, Math.min(3 * unit, box[2] / 30), 0, 2 * Math.PI);
    context.fill();
  }
}

// The longest tag that covers no face and no other tag; none, if there is no room.
function drawTag(context, unit, [x, y, width, height], { number, verdict }, taken) {
  const { label, probability, uncertain } = verdict;
  const full = `${number}. ${uncertain ? "uncertain" : `${label} ${percent(probability)}`}`;
  const tall = 21 * unit;
  for (const text of [full, `${number}${uncertain ? "?" : ""}`]) {
    const wide = context.measureText(text).width + 10 * unit;
    const left = Math.max(0, Math.min(x, canvas.width - wide));
    const places = [y - tall, y + height].map((top) => [left, top, wide, tall]);
    const place = wide < 1.6 * width && places.find((one) => isFree(one, taken));
    if (!place) continue;
    taken.push(place);
    context.fillRect(...place);
    context.fillStyle = uncertain ? "#000" : "#fff";
    context.fillText(text, left + 5 * unit, place[1] + 15 * unit);
    return;
  }
}

function isFree([x, y, width, height], taken) {
  // Touching is allowed, whatever the rounding.
  const overlap = (start, length, other, span) => Math.min(start + length, other + span) - Math.max(start, other) > 0.01;
  const covers = ([left, top, wide, tall]) => overlap(x, width, left, wide) && overlap(y, height, top, tall);
  return y >= 0 && y + height <= canvas.height && !taken.some(covers);
}
