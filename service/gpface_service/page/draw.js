// Shows a result: boxes and eyes on the canvas, and the same in words beside it.

const LONGEST_SIDE = 1280;
const canvas = document.querySelector("#view");
const list = document.querySelector("#faces");

export function clear() {
  canvas.hidden = true;
  list.replaceChildren();
}

// `source` is null for a format that the browser cannot show.
export function show(source, { image, faces }) {
  const scale = LONGEST_SIDE / Math.max(image.width, image.height);
  canvas.hidden = false;
  canvas.width = Math.max(1, image.width * scale);
  canvas.height = Math.max(1, image.height * scale);
  const context = canvas.getContext("2d");
  context.fillStyle = "#888";
  context.fillRect(0, 0, canvas.width, canvas.height);
  if (source) context.drawImage(source, 0, 0, canvas.width, canvas.height);
  list.replaceChildren(...faces.map((face, index) => {
    const verdict = face.smoothed ?? face;
    const number = face.track_id ?? index + 1;
    drawFace(context, scale, face, verdict, number);
    return listItem(verdict, number);
  }));
}

// Rounds down, and never claims certainty.
const percent = (probability) => `${Math.min(99, Math.floor(100 * probability))}%`;

function listItem({ label, probability, uncertain }, number) {
  const item = document.createElement("li");
  item.classList.toggle("uncertain", uncertain);
  item.textContent = `${number}. ${uncertain ? "Uncertain, leans" : "Appears"} ${label} (${percent(probability)})`;
  return item;
}

function drawFace(context, scale, { box, eyes }, { label, probability, uncertain }, number) {
  // One CSS pixel, so that lines and text keep their size on a phone.
  const unit = canvas.width / canvas.clientWidth;
  const [x, y, width, height] = [box.x, box.y, box.width, box.height].map((value) => value * scale);
  context.strokeStyle = context.fillStyle = uncertain ? "#f2b01e" : "#0b6bcb";
  context.lineWidth = 3 * unit;
  context.setLineDash(uncertain ? [8 * unit, 5 * unit] : []);
  context.strokeRect(x, y, width, height);
  for (const [eyeX, eyeY] of [eyes.left, eyes.right]) {
    context.beginPath();
    context.arc(eyeX * scale, eyeY * scale, Math.min(3 * unit, width / 30), 0, 2 * Math.PI);
    context.fill();
  }
  context.font = `600 ${14 * unit}px system-ui, sans-serif`;
  const full = `${number}. ${uncertain ? "uncertain" : `${label} ${percent(probability)}`}`;
  const text = context.measureText(full).width < 1.3 * width ? full : `${number}${uncertain ? "?" : ""}`;
  const top = Math.max(0, y - 21 * unit);
  context.fillRect(x - 1.5 * unit, top, context.measureText(text).width + 10 * unit, 21 * unit);
  context.fillStyle = uncertain ? "#000" : "#fff";
  context.fillText(text, x + 3.5 * unit, top + 15 * unit);
}
