// Calls the service, and words its failures for someone who has never seen the API.

const keyForm = document.querySelector("#key-form");
const keyField = document.querySelector("#key");
const QUICK_SECONDS = 8;
// Longer than the service waits for an upload.
const UPLOAD_SECONDS = 180;

export class Failure extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

// Each byte of its UTF-8 as one character, which is what a header and btoa take.
export function key() {
  const typed = keyField.value.replace(/\p{C}/gu, "").trim();
  return String.fromCharCode(...new TextEncoder().encode(typed));
}

const NOT_A_PICTURE =
  "This is not a JPEG, PNG, WebP, HEIC, AVIF, TIFF, BMP, GIF or PGM/PPM picture. Choose a photo.";
const WORDS = {
  unsupported_picture: NOT_A_PICTURE,
  // What the service makes of a file that starts like JSON.
  malformed_request: NOT_A_PICTURE,
  damaged_picture: "The picture is damaged or cut short. Choose another copy of it.",
  too_many_faces: "The picture has more faces than this service takes. Crop it and try again.",
  upload_timeout: "The picture arrived too slowly. Choose a smaller one, or try again.",
  overloaded: "The service is busy. Try again shortly.",
  unknown_model: "That model is no longer in the service. Pick another.",
  unreadable_model: "That model is damaged. Pick another, or tell whoever runs the service.",
  unreachable: "The service cannot be reached. Check that it is running and that you are online.",
  silent: "The service is not answering. It may be paused or very busy.",
};

export function failure({ code, detail }) {
  const advice = code === "too_many_pixels" ? " Choose a smaller copy." : "";
  return new Failure(code, WORDS[code] ?? detail + advice);
}

export const modelQuery = (model) => new URLSearchParams(model ? { model } : {});

// Resolves to JSON, or to a Blob for anything else.
export async function call(path, { body, signal } = {}) {
  const patience = AbortSignal.timeout(1000 * (body ? UPLOAD_SECONDS : QUICK_SECONDS));
  let response, content;
  try {
    response = await fetch(path, {
      method: body ? "POST" : "GET",
      body,
      cache: "no-store",
      headers: key() ? { Authorization: `Bearer ${key()}` } : {},
      signal: AbortSignal.any(signal ? [signal, patience] : [patience]),
    });
    const isJson = response.headers.get("Content-Type")?.includes("json");
    content = await (isJson ? response.json() : response.blob());
  } catch {
    throw failure({ code: patience.aborted ? "silent" : "unreachable" });
  }
  if (response.ok) return content;
  if (response.status === 401) {
    keyForm.hidden = false;
    throw new Failure(
      "unauthorized",
      key()
        ? "That API key was refused. Check it, and the keyboard's language."
        : "This service needs an API key. Enter it above.",
    );
  }
  // Without a code, the answer is a proxy's.
  if (content.code) throw failure(content);
  if (response.status === 413) throw new Failure("too_large", "The file is too large. Choose a smaller copy.");
  throw failure({ code: response.status === 429 ? "overloaded" : "unreachable" });
}
