// Sends one photo, and gets it ready to draw the way up that the service saw it.

import { call, Failure, modelQuery } from "./service.js";

const megabytes = (bytes) => `${Number((bytes / 2 ** 20).toPrecision(3))} MB`;

// `picture` is null if neither the browser nor the service could draw it.
export async function classifyPhoto(file, model, signal) {
  if (!file.size) throw new Failure("empty", "That file is empty, or is a folder. Choose a photo.");
  // A browser sends a whole upload before it reads a refusal, so ask first.
  const limit = (await call("limits", { signal })).max_bytes;
  if (file.size > limit) {
    const sizes = `The file has ${megabytes(file.size)}, and the limit is ${megabytes(limit)}.`;
    throw new Failure("too_large", `${sizes} Choose a smaller copy.`);
  }
  const body = await file.arrayBuffer().catch(() => {
    throw new Failure("unreadable", "That file cannot be read. If it has moved or changed, choose it again.");
  });
  const result = await call(`classify?${modelQuery(model)}`, { body, signal });
  const picture =
    (await drawnHere(body, result.image)) ??
    (await call("preview", { body, signal }).then(createImageBitmap).catch(() => null));
  return { result, picture };
}

// Browsers agree on how a JPEG is turned, and on no other format that carries an orientation.
async function drawnHere(bytes, { width, height }) {
  const text = (length) => new TextDecoder("latin1").decode(bytes.slice(0, length));
  const isPlain = () => /^(.PNG|RIFF|GIF8|BM)/.test(text(4)) && !/exif/i.test(text(bytes.byteLength));
  if (text(2) !== "\xff\xd8" && !isPlain()) return null;
  const bitmap = await createImageBitmap(new Blob([bytes])).catch(() => null);
  return bitmap?.width === width && bitmap.height === height ? bitmap : null;
}
