// A result in words: a line for each face.

const list = document.querySelector("#faces");
const THUMBNAIL_SIDE = 96;

// Rounds down, and never claims certainty.
export const percent = (probability) => `${Math.min(99, Math.floor(100 * probability))}%`;

// With a `source`, each line shows its face, since a crowd leaves no room for tags.
export function showList(entries, source, image) {
  list.replaceChildren(...entries.map((entry) => {
    const item = line(entry);
    if (source) item.prepend(thumbnail(source, source.width / image.width, entry.face.box));
    return item;
  }));
}

function line({ number, face: { age }, verdict: { label, probability, uncertain } }) {
  const item = document.createElement("li");
  item.classList.toggle("uncertain", uncertain);
  const words = item.appendChild(document.createElement("span"));
  // Isolated, so that a label in Hebrew or Arabic does not reorder the line.
  const name = Object.assign(document.createElement("bdi"), { textContent: label });
  words.append(`${number}. ${uncertain ? "Uncertain, leans" : "Appears"} `, name, ` (${percent(probability)})`);
  if (age) {
    const text = ` Looks about ${age.years} (${age.low} to ${age.high})`;
    words.append(Object.assign(document.createElement("small"), { textContent: text }));
  }
  return item;
}

function thumbnail(source, scale, { x, y, width, height }) {
  const canvas = Object.assign(document.createElement("canvas"), { width: THUMBNAIL_SIDE, height: THUMBNAIL_SIDE });
  const side = 1.15 * Math.max(width, height);
  const square = [x + (width - side) / 2, y + (height - side) / 2, side, side].map((value) => value * scale);
  const context = canvas.getContext("2d");
  context.imageSmoothingQuality = "high";
  context.drawImage(source, ...square, 0, 0, THUMBNAIL_SIDE, THUMBNAIL_SIDE);
  return Object.assign(new Image(), { src: canvas.toDataURL(), alt: "" });
}
