// Charts over time, drawn with Plotly.

const COLOURS = {
  strategy: "#2458c5",
  held: "#9aa3b0",
  price: "#5b6675",
  good: "#11795b",
  bad: "#c2410c",
  grid: "#edf0f4",
};
const MARKER_SIZE = 9;
const CHART_CONFIG = {
  responsive: true,
  displaylogo: false,
  modeBarButtons: [["zoom2d", "pan2d", "resetScale2d", "toImage"]],
};

// Plotly reads a few tags in its labels.
const plain = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

// A chart is drawn once its box is `needed`, by being scrolled near or printed, so that a long page opens quickly.
function chartBox(id, className = "") {
  const box = element("div", { id, className: `chart ${className}` });
  box.needed = new Promise((resolve) => {
    const onChange = (changes) => changes.some((change) => change.isIntersecting) && resolve();
    new IntersectionObserver(onChange, { rootMargin: "300px" }).observe(box);
    addEventListener("beforeprint", resolve);
  });
  return box;
}

function axis(title, settings = {}) {
  return {
    title: { text: plain(title), standoff: 8 },
    gridcolor: COLOURS.grid,
    zerolinecolor: "#c8cfd9",
    automargin: true,
    ...settings,
  };
}

async function draw(box, traces, layout) {
  await box.needed;
  return Plotly.react(
    box,
    traces,
    {
      font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: COLOURS.price },
      margin: { l: 50, r: 10, t: 30, b: 30 },
      legend: { orientation: "h", x: 0, y: 0, yref: "container", yanchor: "bottom" },
      hoverlabel: { bgcolor: "#fff", font: { color: "#1b2430" } },
      ...layout,
    },
    CHART_CONFIG,
  );
}

// Times go in as text: Plotly would move numbers into the reader's zone.
function lineOf(curve, name, color, settings = {}) {
  return { x: curve.time.map(isoTime), y: curve.values, name, mode: "lines", line: { color, width: 1.4 }, ...settings };
}

function equityChart(history) {
  const box = chartBox("equity-chart");
  const lines = (name, color, equity, drawdown, fill) => [
    lineOf(equity, name, color, { legendgroup: name, yhoverformat: ".4~f" }),
    lineOf(drawdown, `${name} drawdown`, color, {
      legendgroup: name,
      showlegend: false,
      yaxis: "y2",
      fill,
      fillcolor: `${color}22`,
      yhoverformat: ".2f",
    }),
  ];
  const traces = [
    ...lines(plain(history.heldName), COLOURS.held, history.heldEquity, history.heldDrawdown, "none"),
    ...lines("strategy", COLOURS.strategy, history.equity, history.drawdown, "tozeroy"),
  ];
  const drawn = draw(box, traces, {
    hovermode: "x unified",
    xaxis: axis("", { type: "date", anchor: "y2" }),
    yaxis: axis("equity", { domain: [0.34, 1] }),
    yaxis2: axis("drawdown", { domain: [0, 0.28], ticksuffix: "%" }),
  });
  const onchange = ({ target }) =>
    drawn.then(() => Plotly.relayout(box, { "yaxis.type": target.checked ? "log" : "linear" }));
  const scale = element("label", {}, element("input", { id: "log-scale", type: "checkbox", onchange }), "Log scale");
  return [controls(scale), box];
}

function tradeMarkers(trades) {
  const rows = [...trades.side.keys()];
  const gains = trades.profit ?? trades.pnl_pct;
  const formatGain = trades.profit ? formatMetric : formatPercent;
  const describe = (row) =>
    `trade ${trades.trade[row]}, ${trades.side[row]}<br>in at ${trades.entry_price[row]}, ` +
    `out at ${trades.exit_price[row]}<br>${formatGain(gains[row])}, ended by ${trades.reason[row]}`;
  const markers = (name, end, chosen, symbol, color) => ({
    name,
    mode: "markers",
    x: chosen.map((row) => isoTime(trades[`${end}_time`][row])),
    y: chosen.map((row) => trades[`${end}_price`][row]),
    text: chosen.map(describe),
    hovertemplate: "%{x}<br>%{text}<extra></extra>",
    marker: {
      symbol,
      color,
      size: rows.length > 200 ? 5 : MARKER_SIZE,
      line: { width: symbol.endsWith("open") ? 1.2 : 0 },
    },
  });
  const on = (side) => rows.filter((row) => trades.side[row] === side);
  return [
    markers("long", "entry", on("long"), "triangle-up", COLOURS.strategy),
    markers("short", "entry", on("short"), "triangle-down", "#8b3fb8"),
    markers(
      "exit in profit",
      "exit",
      rows.filter((row) => gains[row] > 0),
      "circle-open",
      COLOURS.good,
    ),
    markers(
      "other exit",
      "exit",
      rows.filter((row) => !(gains[row] > 0)),
      "x-thin-open",
      COLOURS.bad,
    ),
  ];
}

function zoomToTrade(box, close, trades, row) {
  const [entry, exit] = [trades.entry_time[row], trades.exit_time[row]];
  const step = (close.time.at(-1) - close.time[0]) / close.time.length || DAY_MS;
  const margin = Math.max(exit - entry, 20 * step);
  const [from, to] = [entry - margin, exit + margin];
  const prices = close.values.filter((_, point) => close.time[point] >= from && close.time[point] <= to);
  prices.push(trades.entry_price[row], trades.exit_price[row]);
  const [low, high] = [Math.min(...prices), Math.max(...prices)];
  const room = 0.1 * (high - low) || 0.01 * Math.abs(high) || 1;
  const held = {
    type: "rect",
    x0: isoTime(entry),
    x1: isoTime(exit),
    yref: "paper",
    y0: 0,
    y1: 1,
    layer: "below",
    fillcolor: `${COLOURS.strategy}18`,
    line: { width: 0 },
  };
  const view = { "xaxis.range": [from, to].map(isoTime), "yaxis.range": [low - room, high + room], shapes: [held] };
  Plotly.update(box, { "marker.size": MARKER_SIZE }, view);
}

function tradesChart(history) {
  const box = chartBox("price-chart");
  const trades = Object.fromEntries(history.trades.map(({ name, values }) => [name, values]));
  const close = lineOf(history.close, "close", COLOURS.held, { hovertemplate: "%{x}<br>close %{y}<extra></extra>" });
  const drawn = draw(box, [close, ...tradeMarkers(trades)], {
    xaxis: axis("", { type: "date" }),
    yaxis: axis("price"),
  });
  if (trades.side.length === 0) return [box, paragraph("No trade was closed.")];
  const onPick = (row) => {
    box.scrollIntoView({ block: "nearest" });
    drawn.then(() => zoomToTrade(box, history.close, trades, row));
  };
  return [box, table("trades-table", history.trades, onPick)];
}

// Train against test for a metric, or the value that each fold chose for a parameter.
function foldsChart(folds) {
  const box = chartBox("folds-chart", "low");
  const x = folds.windows[0].values;
  const bars = (name, { values }, color) => ({
    type: "bar",
    name,
    x,
    y: values,
    marker: { color },
    yhoverformat: ".2f",
  });
  const views = [
    ...folds.testMetrics.map((test, place) => ({
      name: test.name,
      traces: () => [bars("train", folds.trainMetrics[place], COLOURS.held), bars("test", test, COLOURS.strategy)],
    })),
    ...folds.parameters.map(({ name, values }) => ({
      name: `chosen ${name}`,
      traces: () => [
        {
          name: "chosen",
          x,
          y: values.map((value) => (typeof value === "string" ? plain(value) : value)),
          mode: "lines+markers",
          line: { color: COLOURS.strategy, shape: "hvh" },
        },
      ],
    })),
  ];
  const names = views.map(({ name }) => name);
  const [select, label] = menu(
    "folds-view",
    "Show",
    names,
    names.indexOf(folds.sort === "plateau" ? "sharpe" : folds.sort),
  );
  select.onchange = () => {
    const { name, traces } = views[select.selectedIndex];
    draw(box, traces(), {
      hovermode: "x unified",
      xaxis: axis("fold", x.length < 15 ? { dtick: 1 } : {}),
      yaxis: axis(name),
    });
  };
  select.onchange();
  return [controls(label), box];
}
