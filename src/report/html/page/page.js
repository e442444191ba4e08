// The page: a section for each part that the report has.

const section = (id, title, ...children) => element("section", { id }, element("h2", {}, title), ...children);

function banner({ subject, work, sweep, folds }) {
  const time = timeFormatter([work.firstTime, work.lastTime]);
  const period = `from ${time(work.firstTime)} to ${time(work.lastTime)} UTC`;
  const bars = `${countOf(work.bars, folds ? "test bar" : "bar")} ${period}`;
  return element(
    "header",
    {},
    paragraph(`backsweep ${folds ? "walk-forward" : sweep ? "sweep" : "run"}`, "kind"),
    element("h1", {}, subject.strategyName, element("span", {}, " on "), subject.dataName),
    paragraph(
      [folds && countOf(folds.count, "fold"), countOf(work.combinations, "combination"), bars]
        .filter(Boolean)
        .join(" · "),
    ),
    work.warnings.map((warning) => paragraph(warning, "warning")),
  );
}

// Stands in for the best row's run where there is none, as with pooled symbols.
function firstRow({ symbols, parameters, metrics }) {
  const pairs = (columns) => columns.map(({ name, values }) => [name, values[0]]);
  return { parameters: pairs([...symbols, ...parameters]), metrics: pairs(metrics), heldMetrics: [] };
}

function summarySection({ run: full, sweep, folds, audit }) {
  const run = full ?? firstRow(sweep);
  const tilesBeside = (metrics, heldMetrics) => {
    const held = new Map(heldMetrics);
    const beside = (name) => held.has(name) && `${run.history.heldName} ${formatMetric(held.get(name))}`;
    return tiles(metrics.map(([name, value]) => [name, formatMetric(value, name), beside(name)]));
  };
  const ready = run.readyMetrics ?? [];
  const advice = audit
    ? ""
    : " It was picked with hindsight; an audit or a walk-forward tests whether it means anything.";
  const [title, about] = folds
    ? ["Out of sample", "The test windows end to end, each traded with its train window's choice."]
    : sweep
      ? ["Best row", `By ${sweep.sort}.${advice}`]
      : ["Result", ""];
  return section(
    "summary",
    title,
    about && paragraph(about),
    chips([...(run.symbol ? [["symbol", run.symbol]] : []), ...run.parameters]),
    tilesBeside(run.metrics, run.heldMetrics),
    ready.length > 0 && [
      paragraph("From the first decision, so that neither side counts the warm-up:"),
      tilesBeside(ready, run.readyHeldMetrics),
    ],
    run.open && [
      paragraph("Still open, so in the equity but not among the trades:"),
      table("open-table", run.open),
    ],
  );
}

function auditSection(audit) {
  const percent = (share) => formatPercent(share === null ? null : 100 * share);
  const prior = audit.priorTrials > 0 ? `, ${formatCount(audit.priorTrials)} of them earlier` : "";
  const fee = audit.breakEvenFeePct;
  const stressKinds = {
    name: "text",
    return_pct: "metric",
    sharpe: "metric",
    max_drawdown_pct: "metric",
    trades: "metric",
  };
  return section(
    "audit",
    "Audit",
    paragraph(audit.verdict, audit.isReal ? "verdict real" : "verdict"),
    chips(audit.parameters),
    tiles([
      ["Deflated Sharpe ratio", percent(audit.deflatedSharpe), "chance that the true Sharpe beats luck"],
      [
        "Sharpe from luck alone",
        formatMetric(audit.luckSharpe),
        `best of ${countOf(audit.trials, "trial")}${prior}; this row has ${formatMetric(audit.sharpe)}`,
      ],
      [
        "Probability of overfitting",
        percent(audit.overfittingProbability),
        `one half's best row is below the median in the other; it loses there in ${percent(audit.lossProbability)}`,
      ],
      [
        "Break-even fee",
        fee === null ? "–" : `${Number(fee.toPrecision(3))}%`,
        !audit.takesFeePct
          ? "there is none in percent where prices may be negative"
          : fee === null
            ? "it loses even with no fee"
            : "a side, with the other costs as given",
      ],
    ]),
    notes([
      `From ${countOf(audit.days, "daily return")} in ${countOf(audit.blocks, "block")}, with a skewness of ` +
        `${formatMetric(audit.skewness)} and a kurtosis of ${formatMetric(audit.kurtosis)}.`,
    ]),
    heading("Under stress"),
    table("stress-table", columnsOf(audit.stressTests, stressKinds)),
    heading("What the audit cannot know"),
    element(
      "ul",
      {},
      audit.caveats.map((caveat) => element("li", {}, caveat)),
    ),
  );
}

function foldsSection(folds) {
  const metric = folds.sort === "plateau" ? "sharpe" : folds.sort;
  const wanderKinds = { name: "text", lowest: "exact", highest: "exact", changes: "exact", mean_move_pct: "metric" };
  return section(
    "folds",
    "Folds",
    paragraph(
      `Each fold chose by ${folds.sort} in its train window. The table's metrics are those of its test window.`,
    ),
    folds.satOut > 0 &&
      paragraph(`In ${countOf(folds.satOut, "fold")} no row passed --where, so nothing was traded.`, "warning"),
    tiles([
      ["In sample", formatMetric(folds.inSample), `mean ${metric} of the train windows`],
      ["Out of sample", formatMetric(folds.outOfSample), `mean ${metric} of the test windows`],
      ["Efficiency", formatPercent(folds.efficiencyPct), "return per bar, test over train"],
    ]),
    foldsChart(folds),
    table("folds-table", [...folds.windows, ...folds.parameters, ...folds.testMetrics]),
    notes(folds.notes),
    folds.wander.length > 0 && [
      heading("How the choices wander"),
      table("wander-table", columnsOf(folds.wander, wanderKinds)),
      ...notes([
        "mean_move_pct is the mean move between folds, in percent of the axis. Choices at random give about 33.",
      ]),
    ],
  );
}

function sweepSections({ sort, symbols, parameters, metrics, heatMap, notes: remarks }) {
  const count = metrics[0].values.length;
  if (count === 0) return [section("rows", "Top rows", paragraph("No row is left to show."), notes(remarks))];
  const rank = { name: "rank", kind: "exact", values: Array.from({ length: count }, (_, row) => row + 1) };
  const best = new Map(firstRow({ symbols, parameters, metrics }).parameters);
  return [
    heatMap &&
      section(
        "heat-map",
        heatMap.axes.length > 1 ? "Heat map" : "By parameter",
        paragraph("A broad area of good rows is more likely to last than a lone peak."),
        heatMapChart(heatMap, sort, best),
      ),
    section(
      "rows",
      "Top rows",
      paragraph(`Ranked by ${sort}. Click a heading to sort.`),
      table("rows-table", [rank, ...symbols, ...parameters, ...metrics]),
      notes(remarks),
    ),
  ];
}

function portfolioSection({ meanHeld, mostHeld, turnover, noSlot, noRoom, traded, contributions }) {
  const shown = contributions?.[0].values.length ?? 0;
  return section(
    "portfolio",
    "Portfolio",
    tiles([
      ["Symbols held", formatMetric(meanHeld), `on average, and at most ${formatCount(mostHeld)}`],
      ["Turnover", formatMetric(turnover), "times equity a year"],
      ["Entries with no slot", formatCount(noSlot), "under max_positions"],
      ["Entries with no room", formatCount(noRoom), "under max_size"],
    ]),
    contributions && [
      paragraph("Each symbol's profit, open trades included:"),
      table("contributions-table", contributions),
    ],
    notes(shown < traded ? [`The best ${shown} of ${countOf(traded, "symbol")} are listed.`] : []),
  );
}

// A portfolio has no one price to draw its trades on.
function tradesTable({ trades }) {
  return trades[0].values.length > 0 ? table("trades-table", trades) : paragraph("No trade was closed.");
}

function historySections(history) {
  return [
    section(
      "equity",
      "Equity and drawdown",
      paragraph(`From a start of ${formatCount(history.startEquity)}. Drag to zoom; double-click to zoom out.`),
      equityChart(history),
      notes(history.curveNotes),
    ),
    section(
      "trades",
      "Trades",
      history.isPortfolio
        ? [tradesTable(history), notes(history.tradeNotes)]
        : [
            paragraph("Click a trade in the table to zoom to it. Prices include slippage."),
            tradesChart(history),
            notes([...history.tradeNotes, ...history.curveNotes]),
          ],
    ),
  ];
}

function subjectSection(subject) {
  const options = subject.options.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]);
  return section(
    "inputs",
    "Inputs",
    element(
      "div",
      { className: "halves" },
      element("div", {}, heading("Strategy"), element("pre", { id: "strategy" }, subject.strategy)),
      element("div", {}, heading("Options"), element("dl", {}, options)),
    ),
    heading("Data"),
    table("data-table", subject.data),
    subject.command && [heading("Command"), element("pre", { className: "wrap" }, subject.command)],
    notes(subject.notes),
  );
}

function showReport(report) {
  const { subject, work, sweep, run, folds, audit } = report;
  const sections = [
    (run || sweep.metrics[0].values.length > 0) && summarySection(report),
    audit && auditSection(audit),
    sweep && sweepSections(sweep),
    folds && foldsSection(folds),
    run?.portfolio && portfolioSection(run.portfolio),
    run && historySections(run.history),
    subjectSection(subject),
  ]
    .flat()
    .filter(Boolean);
  const links = sections.map(({ id, firstChild }) => element("a", { href: `#${id}` }, firstChild.textContent));
  document.title = `${subject.strategyName} on ${subject.dataName} · backsweep`;
  document.body.append(
    banner(report),
    element("nav", {}, element("div", {}, links)),
    element("main", {}, sections),
    element(
      "footer",
      {},
      `backsweep ${subject.version}, ${work.backend}. Times are UTC. Charts by plotly.js ${Plotly.version}.`,
    ),
  );
}

showReport(JSON.parse(document.getElementById("report-data").textContent));
