// Text, numbers, controls and tables. Text enters the page only as text nodes, so it is never read as markup.

const PAGE_ROWS = 15;
const DAY_MS = 86400000;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat(2).filter((child) => child || child === 0));
  return node;
}

const paragraph = (text, className = "") => element("p", { className }, text);
const notes = (sentences) => sentences.map((sentence) => paragraph(sentence, "note"));
const heading = (text) => element("h3", {}, text);
const controls = (...children) => element("div", { className: "controls" }, ...children);

const TWO_DECIMALS = new Intl.NumberFormat("en-US", { minimumFractionDigits: 2, maximumFractionDigits: 2 });
const formatCount = (count) => count.toLocaleString("en-US");
const countOf = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
const formatPercent = (value) => (value === null ? "–" : `${formatMetric(value)}%`);
const isoTime = (time) => new Date(time).toISOString().slice(0, -1).replace("T", " ");

function formatMetric(value, name = "") {
  if (value === null) return "–";
  if (Math.abs(value) >= 1e9) return value.toExponential(2);
  const isCount = ["trades", "bars"].includes(name) && Number.isInteger(value);
  return isCount ? formatCount(value) : TWO_DECIMALS.format(value);
}

// Shows as much of the time of day as any of these times needs.
function timeFormatter(times) {
  const [, length] = [
    [DAY_MS, 10],
    [60000, 16],
    [1000, 19],
    [1, 23],
  ].find(([unit]) => times.every((time) => time % unit === 0));
  return (time) => isoTime(time).slice(0, length);
}

function cellFormatter({ kind, name, values }) {
  if (kind === "time") return timeFormatter(values);
  if (kind === "metric") return (value) => formatMetric(value, name);
  return (value) => String(value ?? "–");
}

function tiles(items) {
  const tile = ([label, value, detail]) =>
    element(
      "div",
      { className: "tile" },
      element("span", {}, label),
      element("b", {}, value),
      detail && element("small", {}, detail),
    );
  return element("div", { className: "tiles" }, items.map(tile));
}

function chips(pairs) {
  const chip = ([name, value]) => element("code", {}, `${name} = ${value}`);
  return pairs.length > 0 && element("div", { className: "chips" }, pairs.map(chip));
}

function menu(id, label, options, selected) {
  const select = element(
    "select",
    { id },
    options.map((option) => new Option(option)),
  );
  select.selectedIndex = Math.max(selected, 0);
  return [select, element("label", {}, label, select)];
}

function columnsOf(records, kinds) {
  return Object.entries(kinds).map(([name, kind]) => ({ name, kind, values: records.map((record) => record[name]) }));
}

// Empty cells sort last in both directions.
function compareCells(left, right, direction) {
  if (left === null || right === null) return (left === null) - (right === null);
  return direction * ((left > right) - (left < right));
}

// A table in pages that sorts by a click on a heading. `onPick` hears which row was clicked.
function table(id, columns, onPick) {
  const formatters = columns.map(cellFormatter);
  const order = [...columns[0].values.keys()];
  const body = element("tbody", {});
  const position = element("span", {});
  const previous = element("button", { onclick: () => show(start - PAGE_ROWS) }, "Previous");
  const next = element("button", { onclick: () => show(start + PAGE_ROWS) }, "Next");
  const headings = columns.map((column, place) =>
    element("th", { className: column.kind }, element("button", { onclick: () => sortBy(place) }, column.name)),
  );
  let start = 0;

  function line(row) {
    const cell = ({ kind, values }, place) =>
      element(
        "td",
        { className: kind === "metric" && values[row] < 0 ? "negative" : kind },
        formatters[place](values[row]),
      );
    const onkeydown = (event) => event.key === "Enter" && onPick(row);
    return element("tr", onPick ? { tabIndex: 0, onclick: () => onPick(row), onkeydown } : {}, columns.map(cell));
  }

  function show(first) {
    start = first;
    const rows = order.slice(start, start + PAGE_ROWS);
    body.replaceChildren(...rows.map(line));
    position.textContent = `${start + 1}–${start + rows.length} of ${formatCount(order.length)}`;
    previous.disabled = start === 0;
    next.disabled = start + PAGE_ROWS >= order.length;
  }

  function sortBy(place) {
    const { kind, values } = columns[place];
    const before = headings[place].getAttribute("aria-sort");
    const descending = before ? before === "ascending" : kind === "metric";
    for (const other of headings) other.removeAttribute("aria-sort");
    headings[place].setAttribute("aria-sort", descending ? "descending" : "ascending");
    order.sort((left, right) => compareCells(values[left], values[right], descending ? -1 : 1) || left - right);
    show(0);
  }

  show(0);
  const grid = element("table", {}, element("thead", {}, element("tr", {}, headings)), body);
  return element(
    "div",
    { id },
    element("div", { className: "scroll" }, grid),
    order.length > PAGE_ROWS && element("div", { className: "pager" }, position, previous, next),
  );
}
