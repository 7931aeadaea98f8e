// Fits a chart's text to its width, which only the browser knows. Plotly never wraps text by itself.
(() => {
  const BUTTONS = 100; // the CSV and PNG buttons stand beside the title
  const LABEL_SHARE = 0.42; // of the chart's width, for the labels on its left
  const LONGEST_LABEL_BELOW = 130;
  const LEAST_PLOT_SHARE = 0.75; // of the height that the plot was meant to have
  const NARROW = 480;
  const SHORTEST_NAME = 12;
  const NUMBERS = /^([-+−×\d.,:e BT]|to)*$/; // or dates, or a range of either
  const LINE = 1.3; // plotly's line height
  const GAP = 4;
  const GONE = Symbol("the figure was replaced or hidden while it was being fitted");

  const pen = document.createElement("canvas").getContext("2d");
  const pieces = (markup) => markup.match(/<[^>]*>|&#?\w+;|[^]/gu) ?? [];
  const isTag = (piece) => piece.length > 2 && piece[0] === "<";

  function widthOf(markup, font) {
    pen.font = `${markup.includes("<b>") ? 700 : font.weight} ${font.size}px ${font.family}`;
    return pen.measureText(markup.replace(/<[^>]*>/g, "").replace(/&#?\w+;/g, "&")).width;
  }

  // A break inside a number would make two numbers of it.
  function pastNumber(all, at) {
    const isDigit = (piece) => /^[-\d.,]$/.test(piece ?? "");
    return isDigit(all[at - 1]) && isDigit(all[at]) ? pastNumber(all, at + 1) : at;
  }

  // Break after a space if one is near, or else after a mark such as "_", or else anywhere.
  function wrapped(markup, font, room) {
    if (markup.includes("<br>")) return markup.split("<br>").map((line) => wrapped(line, font, room)).join("<br>");
    if (widthOf(markup, font) <= room) return markup;
    const all = pieces(markup);
    const bold = markup.includes("<b>") ? { ...font, weight: 700 } : font;
    let end = 1;
    while (end < all.length - 1 && widthOf(all.slice(0, end + 1).join(""), bold) <= room) end++;
    const after = (mark) => all.findLastIndex((piece, at) => at < end && at >= end / 3 && mark.test(piece)) + 1;
    const afterHyphen = () => (/\d/.test(all[after(/^-$/)]) ? 0 : after(/^-$/));
    const cut = after(/^ $/) || after(/^[_/…]$/) || afterHyphen() || pastNumber(all, end);
    if (!all.slice(cut).some((piece) => !isTag(piece))) return markup;
    return `${all.slice(0, cut).join("")}<br>${wrapped(all.slice(cut).join(""), bold, room)}`;
  }

  const lineCount = (markup) => markup.split("<br>").length;

  // Drop text from the middle of the longest name until all fits on so many lines. Numbers stay whole.
  function shortened(markup, font, room, lines, shortest = SHORTEST_NAME) {
    const parts = markup.split(/( &amp; | = | → |: |, (?=[-\d])|(?<=\d), |<[^>]*>)/).map(pieces);
    const names = parts.filter((part, at) => at % 2 === 0 && !NUMBERS.test(part.join("")));
    const most = Math.max(lines, lineCount(markup));
    for (;;) {
      const text = parts.flat().join("");
      const name = names.reduce((longest, part) => (part.length > longest.length ? part : longest), []);
      if (name.length <= shortest) return most > 1 ? wrapped(text, font, room) : text;
      if (lineCount(wrapped(text, font, room)) <= most) return wrapped(text, font, room);
      const [mark, middle] = [name.indexOf("…"), Math.floor(name.length * 0.6)];
      if (mark < 0) name[middle] = "…";
      else name.splice(mark > middle ? mark - 1 : mark + 1, 1);
    }
  }

  const axisNames = (layout, way) => Object.keys(layout).filter((name) => name.startsWith(`${way}axis`));
  const labelled = (plot, whole, way) => axisNames(whole, way).filter((name) => plot._fullLayout[name] && whole[name].ticktext);
  const frameOf = (plot) => plot.closest(".dash-graph") ?? plot;
  const usualHeight = (plot) => parseFloat(frameOf(plot).style.height);
  const boxes = (plot, selector) =>
    [...plot.querySelectorAll(selector)].map((one) => one.getBoundingClientRect()).filter((box) => box.width);

  // What depends on the width alone: the heading, and the labels on the left.
  function byWidth(plot, whole) {
    const full = plot._fullLayout;
    const { title, width } = full;
    const buttons = boxes(plot.closest(".chart") ?? plot, ".chart-buttons").length ? BUTTONS : 0;
    const changes = { "title.text": wrapped(whole.title.text, title.font, width - buttons - 3 * GAP) };
    if (whole.title.subtitle.text) {
      changes["title.subtitle.text"] = wrapped(whole.title.subtitle.text, title.subtitle.font, width - 3 * GAP);
    }
    for (const name of labelled(plot, whole, "y")) {
      changes[`${name}.ticktext`] = whole[name].ticktext.map((text) => shortened(text, full[name].tickfont, LABEL_SHARE * width, 2));
    }
    return changes;
  }

  // Labels below the chart share its width. If that leaves too little, plotly turns them instead.
  function labelsBelow(plot, whole) {
    const changes = labelled(plot, whole, "x").map((name) => {
      const { _length: length, tickfont } = plot._fullLayout[name];
      const { ticktext } = whole[name];
      const share = length / ticktext.length - 2 * GAP;
      const [room, lines] = share > LONGEST_LABEL_BELOW / 2 && whole[name].tickangle !== 0 ? [share, 2] : [LONGEST_LABEL_BELOW, 1];
      return [`${name}.ticktext`, ticktext.map((text) => shortened(text, tickfont, room, lines))];
    });
    return Object.fromEntries(changes);
  }

  // On a narrow chart a finding keeps only its sign, points are named by the axis alone, and a bar's
  // factor is left to its hover text.
  async function fitFigures(plot, layout, whole) {
    for (const [at, texts] of whole.texts.entries()) {
      const fitted = texts?.map((text) => (plot._fullLayout.width < NARROW ? text.replace(/⚠.+/, "⚠").replace(/(?<=\d) points| \(×[^)]*\)/, "") : text));
      if (fitted && `${fitted}` !== `${plot.data[at].text}`) await update(plot, layout, { text: [fitted] }, {}, [at]);
    }
  }

  // An axis title is centred on its axis, and may reach the chart's nearer edge if it has no neighbour.
  function axisTitles(plot, whole) {
    const full = plot._fullLayout;
    const changes = {};
    for (const [way, size] of [["x", full.width], ["y", full.height]]) {
      for (const name of axisNames(whole, way).filter((one) => full[one] && whole[one].title?.text)) {
        const { _offset: start, _length: length, title } = full[name];
        const centred = 2 * Math.min(start + length / 2, size - start - length / 2) - 2 * GAP;
        changes[`${name}.title.text`] = wrapped(whole[name].title.text, title.font, way === "x" && !full.xaxis2 ? centred : Math.max(length, 60));
      }
    }
    const beside = whole.coloraxis?.colorbar?.title?.text;
    if (beside && full.coloraxis) changes["coloraxis.colorbar.title.text"] = shortened(beside, full.coloraxis.colorbar.title.font, full._size.h, 1);
    return changes;
  }

  // A note that is anchored to the left of its panel, as a panel's name is, keeps within the panel.
  function panelNames(plot, whole) {
    const full = plot._fullLayout;
    const named = (whole.annotations ?? []).flatMap(({ text, xref = "" }, at) => {
      const axis = xref.endsWith(" domain") && full[xref.replace(/^x(\d*) domain/, "xaxis$1")];
      return axis ? [[`annotations[${at}].text`, shortened(text, full.annotations[at].font, axis._length, 1, SHORTEST_NAME / 2)]] : [];
    });
    return Object.fromEntries(named);
  }

  // Widen a fixed range until the figures beside its bars are inside the chart and off its labels.
  function roomForFigures(plot) {
    const { xaxis, width } = plot._fullLayout;
    const figures = boxes(plot, ".xy .bartext, .xy .textpoint text");
    if (!xaxis?.fixedrange || !figures.length) return {};
    const origin = plot.getBoundingClientRect().left;
    const left = Math.max(0, ...figures.map((box) => origin + xaxis._offset - box.left));
    const right = Math.max(0, ...figures.map((box) => box.right - origin - width + 1));
    if (left + right < 1) return {};
    const [before, after] = [left, right].map((over) => over && over + GAP);
    const [low, high] = xaxis.range;
    const perPixel = (high - low) / Math.max(xaxis._length - before - after, xaxis._length / 3);
    return { "xaxis.range": [low - before * perPixel, high + after * perPixel] };
  }

  // How far the heading reaches into whatever stands below it.
  function headingOverrun(plot) {
    const { _size: size, height } = plot._fullLayout;
    const origin = plot.getBoundingClientRect().top;
    const bottom = Math.max(...boxes(plot, ".gtitle, .gtitle-subtitle").map((box) => box.bottom));
    const below = boxes(plot, ".legend .bg, .annotation-text").map((box) => box.top);
    return Math.ceil(bottom - Math.min(origin + (plot.data.length ? size.t - GAP : height), ...below));
  }

  // The height that is lacking, if long labels have squeezed the plot or those on the left touch.
  function heightLacking(plot, whole) {
    const { yaxis, _size: size } = plot._fullLayout;
    const squeezed = Math.ceil(LEAST_PLOT_SHARE * (usualHeight(plot) - whole.margin.t - whole.margin.b) - size.h);
    const isList = yaxis?.ticktext && yaxis.type === "linear" && yaxis.tickvals[1] - yaxis.tickvals[0] === 1;
    if (!isList) return squeezed;
    const lines = Math.max(...yaxis.ticktext.map(lineCount));
    const needed = lines * LINE * yaxis.tickfont.size + (lines > 1 ? 2 * GAP : 0);
    const places = Math.abs(yaxis.range[1] - yaxis.range[0]);
    return Math.max(squeezed, Math.ceil((needed * places - yaxis._length) / (yaxis.domain[1] - yaxis.domain[0])));
  }

  // Unlike relayout, update does not make Dash take the change for the user's own.
  async function update(plot, layout, ...changes) {
    await Plotly.update(plot, ...changes);
    if (plot.layout !== layout || !plot.clientWidth) throw GONE;
  }

  async function apply(plot, layout, changes) {
    const current = (path) => path.split(/[.[\]]+/).reduce((part, key) => part?.[key], layout);
    const differing = Object.entries(changes).filter(([path, value]) => JSON.stringify(current(path)) !== JSON.stringify(value));
    if (differing.length) await update(plot, layout, {}, Object.fromEntries(differing));
    return differing.length > 0;
  }

  // The title's place is a share of the height, so it must follow.
  async function resize(plot, layout, whole, extra, top) {
    const usual = usualHeight(plot);
    const changes = { "title.y": 1 - ((1 - whole.title.y) * usual) / (usual + extra), "margin.t": top };
    frameOf(plot).style.minHeight = extra ? `${usual + extra}px` : "";
    if (Math.abs(plot._fullLayout.height - usual - extra) < 1) await apply(plot, layout, { "margin.t": top });
    else await update(plot, layout, {}, { ...changes, autosize: true });
  }

  async function fit(plot, layout, whole) {
    const fixed = whole.xaxis?.fixedrange && whole.xaxis.range ? { "xaxis.range": [...whole.xaxis.range] } : {};
    await resize(plot, layout, whole, 0, whole.margin.t);
    await apply(plot, layout, { ...byWidth(plot, whole), ...fixed });
    await apply(plot, layout, { ...labelsBelow(plot, whole), ...axisTitles(plot, whole), ...panelNames(plot, whole) });
    await apply(plot, layout, axisTitles(plot, whole)); // a wrapped title on the left moves the one below
    await fitFigures(plot, layout, whole);
    for (let pass = 0, extra = 0; pass < 2; pass++) {
      const [overrun, lacking] = [headingOverrun(plot), heightLacking(plot, whole)].map((over) => Math.max(over, 0));
      const top = plot.data.length ? plot._fullLayout._size.t + overrun : whole.margin.t;
      if (overrun + lacking > 1) await resize(plot, layout, whole, (extra += overrun + lacking), top);
    }
    for (let pass = 0; pass < 4 && (await apply(plot, layout, roomForFigures(plot))); pass++);
  }

  function asItCame({ layout, data }) {
    const texts = data.map(({ mode, type, text }) => ((mode === "text" || type === "bar") && Array.isArray(text) ? text : null));
    return structuredClone({ ...layout, meta: null, texts });
  }

  // Each figure's layout as it came, and the width that it was last fitted to.
  const known = new WeakMap();

  async function fitIfNeeded(plot) {
    const { layout, _fullLayout: full } = plot;
    if (!full || !layout?.title?.subtitle || !plot.clientWidth || plot.dataset.fitting) return;
    if (!known.has(layout)) known.set(layout, { whole: asItCame(plot) });
    const state = known.get(layout);
    if (state.width === full.width) return;
    state.width = full.width;
    plot.dataset.fitting = "true";
    try {
      await fit(plot, layout, state.whole);
    } catch (error) {
      if (error !== GONE) throw error;
      state.width = null;
    } finally {
      delete plot.dataset.fitting;
      schedule();
    }
  }

  let isScheduled = false;
  function schedule() {
    if (isScheduled) return;
    isScheduled = true;
    requestAnimationFrame(() => {
      isScheduled = false;
      document.querySelectorAll(".js-plotly-plot").forEach(fitIfNeeded);
    });
  }

  new MutationObserver(schedule).observe(document.documentElement, { subtree: true, childList: true, attributeFilter: ["width"] });
})();
