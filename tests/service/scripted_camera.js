// Stands in for a camera that a test can slow down, refuse or unplug, in any browser.

window.scripted = { picture: null, refusal: null, slow: false, waiting: [], tracks: [] };

const realCamera = navigator.mediaDevices?.getUserMedia.bind(navigator.mediaDevices);

async function filmOf(url) {
  const image = Object.assign(new Image(), { src: url });
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width: image.width, height: image.height });
  const context = canvas.getContext("2d");
  setInterval(() => context.drawImage(image, 0, 0), 200);
  return canvas.captureStream();
}

if (realCamera) {
  navigator.mediaDevices.getUserMedia = async (wishes) => {
    if (scripted.slow) await new Promise((grant) => scripted.waiting.push(grant));
    if (scripted.refusal) throw new DOMException("The browser's own words", scripted.refusal);
    const media = await (scripted.picture ? filmOf(scripted.picture) : realCamera(wishes));
    scripted.tracks.push(...media.getTracks());
    return media;
  };
}
