// Lists the text on the page that cannot be read: clipped, spilt from its box, broken or overprinted.
// Text that can be scrolled to is readable. So is a name that ends in an ellipsis, but not a number.
const SLACK = 1.5;
const INK = 0.2; // the share of a line's height, above and below, that letters leave empty
const NUMBER = /^([-+−×]?[\d.,]+(e[-+]\d+|[%BT])?( to |, median |$))+$/; // or a range
const faults = [];

const named = (element) => {
  const id = element.closest("[id]")?.id;
  return `${element.tagName.toLowerCase()}.${element.getAttribute("class") ?? ""} in #${id}`;
};
const report = (what, run) => faults.push(`${what}: "${run.text.slice(0, 70)}" (${named(run.element)})`);
const corners = ({ left, top, right, bottom }) => [[left, top], [right, top], [right, bottom], [left, bottom]];
const inked = ({ left, top, right, bottom }) => ({ left, right, top: top + INK * (bottom - top), bottom: bottom - INK * (bottom - top) });

function bounds(points) {
  const [xs, ys] = [0, 1].map((way) => points.map((point) => point[way]));
  return { left: Math.min(...xs), right: Math.max(...xs), top: Math.min(...ys), bottom: Math.max(...ys) };
}

function onScreen(element, box) {
  const matrix = element.getScreenCTM();
  return corners(box).map(([x, y]) => new DOMPoint(x, y).matrixTransform(matrix)).map(({ x, y }) => [x, y]);
}

function isShown(element) {
  if (element.closest("script, style, textarea, option, title, .hoverlayer, #js-plotly-tester")) return false;
  for (let one = element; one; one = one.parentElement) {
    const { clipPath, clip } = getComputedStyle(one);
    if (clipPath.startsWith("inset(50%") || clip !== "auto") return false; // for screen readers
  }
  return element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
}

function rects(node, start, end) {
  const range = new Range();
  range.setStart(node, start);
  range.setEnd(node, end);
  // Under an ellipsis, a line is listed twice: whole, and as far as it shows.
  return [...range.getClientRects()].filter((box, at, all) => box.width > 0.5 && all[at - 1]?.top !== box.top);
}

// A run is one line of one piece of text, with its four corners, since a chart's may be turned.
const runs = [];
const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
while (walker.nextNode()) {
  const node = walker.currentNode;
  const { parentElement: element, data } = node;
  if (!data.trim() || element.closest("svg") || !isShown(element)) continue;
  const lines = rects(node, data.search(/\S/), data.trimEnd().length);
  runs.push(...lines.map((box) => ({ element, owner: node, text: data.trim(), points: corners(inked(box)) })));
  if (lines.length < 2 || element.closest("pre, code")) continue;
  for (const { 0: word, index } of data.matchAll(/(?<!\S)([A-Za-z]{2,16}|[+−]?\d[\d.,]{1,22}[%BT]?)(?=[.,:]?(\s|$))/g)) {
    if (rects(node, index, index + word.length).length > 1) report("Broken", { element, text: word });
  }
}
for (const element of [...document.querySelectorAll("svg text")].filter(isShown)) {
  const lines = element.querySelectorAll("tspan.line");
  for (const line of lines.length ? lines : [element]) {
    const { x, y, width, height } = line.getBBox();
    const points = onScreen(element, inked({ left: x, top: y, right: x + width, bottom: y + height }));
    if (line.textContent.trim()) runs.push({ element, owner: element, text: line.textContent, points });
  }
}
for (const element of [...document.querySelectorAll("input")].filter(isShown)) {
  if (NUMBER.test(element.value) && element.scrollWidth > element.clientWidth + SLACK) {
    report("Clipped", { element, text: element.value });
  }
}

function windowOf(element, style) {
  const id = element.getAttribute("clip-path")?.match(/#([^)'"]+)/)?.[1];
  const rect = id && document.getElementById(id)?.querySelector("rect");
  if (rect) {
    const [x, y, width, height] = ["x", "y", "width", "height"].map((name) => rect[name].baseVal.value);
    return { box: bounds(onScreen(element, { left: x, top: y, right: x + width, bottom: y + height })), flows: ["hidden", "hidden"] };
  }
  const isPainted = !element.closest("svg") && style.backgroundColor !== "rgba(0, 0, 0, 0)";
  const flows = [style.overflowX, style.overflowY].map((flow) => (flow === "visible" && isPainted ? "painted" : flow));
  return { box: element.getBoundingClientRect(), flows: style.display === "contents" ? [] : flows };
}

// Walk outward, and cut the run down to the part that shows.
function checkEdges(run) {
  const box = bounds(run.points);
  const ways = [["left", "right"], ["top", "bottom"]];
  const scrolls = [false, false];
  let isCut = false;
  for (let one = run.element; one !== document.body; one = one.parentElement) {
    const style = getComputedStyle(one);
    const { box: edge, flows } = windowOf(one, style);
    flows.forEach((flow, way) => {
      const [start, end] = ways[way];
      // Nobody expects to have to scroll a small table.
      scrolls[way] ||= (flow === "auto" || flow === "scroll") && !one.matches(".small-table");
      const isOut = box[start] < edge[start] - SLACK || box[end] > edge[end] + SLACK;
      if (flow === "visible" || !isOut) return;
      const isAbridged = !way && style.textOverflow === "ellipsis" && !NUMBER.test(run.text) && edge.width > 40;
      if (!scrolls[way] && !isAbridged) report(flow === "painted" ? "Spilt" : "Clipped", run);
      if (flow === "painted") return;
      [box[start], box[end], isCut] = [Math.max(box[start], edge[start]), Math.min(box[end], edge[end]), true];
    });
    if (one.matches(".ag-cell, .ag-header-cell")) scrolls.fill(true); // a grid scrolls by script
    if (box.left >= box.right || box.top >= box.bottom) return false;
    if (style.position === "fixed") run.isAfloat = true;
  }
  if (box.left + scrollX < -SLACK || box.right + scrollX > document.documentElement.clientWidth + SLACK) report("Off the page", run);
  if (isCut) run.points = corners(box);
  run.box = box;
  return !run.isAfloat;
}

// Two convex shapes are apart if they are along the normal of some side.
function overlap(first, second) {
  return [first, second].every((points) =>
    [0, 1].every((side) => {
      const [dx, dy] = [0, 1].map((way) => points[side + 1][way] - points[side][way]);
      const [a, b] = [first, second].map((shape) => shape.map(([x, y]) => (x * dy - y * dx) / Math.hypot(dx, dy)));
      return Math.min(Math.max(...a), Math.max(...b)) - Math.max(Math.min(...a), Math.min(...b)) > SLACK;
    }),
  );
}

const shown = runs.filter(checkEdges).sort((a, b) => a.box.top - b.box.top);
shown.forEach((run, at) => {
  for (let next = at + 1; shown[next]?.box.top < run.box.bottom; next++) {
    const other = shown[next];
    if (other.owner !== run.owner && overlap(run.points, other.points)) report(`Overlaps "${other.text.slice(0, 40)}"`, run);
  }
});
return [...new Set(faults)];
