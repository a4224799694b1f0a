// The model picker. It always shows the model that answers, even one that has since been removed.

import { call } from "./service.js";

export const picker = document.querySelector("#model");
// Empty until the models are listed, which leaves the choice to the service.
export const chosenModel = () => picker.value;

export async function listModels() {
  const listing = await call("models");
  const models = listing.models.filter(({ classifier }) => classifier !== "gallery");
  const labels = new Map(models.map(({ name, damaged }) => [name, damaged ? `${name} (damaged)` : name]));
  const chosen = chosenModel() || listing.default;
  if (!labels.has(chosen)) labels.set(chosen, `${chosen} (removed)`);
  // Replacing the options would close the list under the user's hand.
  if (String([...labels.values()]) === String([...picker.options].map(({ text }) => text))) return;
  picker.replaceChildren(...[...labels].map(([name, label]) => new Option(label, name, false, name === chosen)));
  document.querySelector("#model-field").hidden = labels.size < 2;
}
