// The running count of visits, and each class's share of them.

const panel = document.querySelector("#visits");
const NONE = { count: 0, shares: {} };
// The service counts for one connection, so earlier ones are carried here.
let earlier = NONE;
let total = NONE;

export function resetVisits() {
  earlier = total = NONE;
  panel.hidden = true;
}

export function carryVisitsOver() {
  earlier = total;
}

export function showVisits(latest) {
  total = joined(earlier, latest);
  panel.hidden = false;
  panel.querySelector("h2").textContent = `${total.count} ${total.count === 1 ? "visit" : "visits"}`;
  panel.querySelector("table").hidden = !total.count;
  panel.querySelector("#break").hidden = !earlier.count;
  const shares = Object.entries(total.shares).sort(([one], [other]) => one.localeCompare(other));
  panel.querySelector("tbody").replaceChildren(...shares.map(row));
}

// Weighted by count. Averaging the intervals' ends errs on the wide side.
function joined(one, other) {
  if (!one.count || !other.count) return one.count ? one : other;
  const count = one.count + other.count;
  const mean = (name, field) =>
    [one, other].reduce((sum, part) => sum + part.count * (part.shares[name]?.[field] ?? 0), 0) / count;
  const share = (name) => ({ estimate: mean(name, "estimate"), low: mean(name, "low"), high: mean(name, "high") });
  const names = Object.keys({ ...one.shares, ...other.shares });
  return { count, shares: Object.fromEntries(names.map((name) => [name, share(name)])) };
}

function row([name, { estimate, low, high }]) {
  const line = document.createElement("tr");
  const interval = `${Math.floor(100 * low)} to ${Math.ceil(100 * high)}%`;
  for (const text of [name, `${Math.round(100 * estimate)}%`, interval]) line.insertCell().textContent = text;
  return line;
}
