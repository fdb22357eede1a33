// Draws the JSON of stacks/graph/drawing.py. Whatever a template named is only ever set as text.

const byId = (id) => document.getElementById(id);
const [graph, canvas, scene, find] = ["graph", "graph-canvas", "graph-scene", "graph-find"].map(byId);
const isPlan = graph.classList.contains("planned");
const URGENCY = isPlan ? ["bad", "warn", "busy", "good", "idle"] : ["bad", "busy", "warn", "idle", "good"];
const MOST_LINKS = 12;

const view = new View(canvas, scene);
const opened = new Set();
const byName = new Intl.Collator(undefined, { numeric: true }).compare;
let items = new Map();
let boxes = new Map();
let edges = [];
let isRefocusing = false;
let json, shape, layout, chosen;

function add(parent, name, attributes) {
  const element = document.createElementNS(canvas.namespaceURI, name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return parent.appendChild(element);
}

const group = (parent, { x, y }) => add(parent, "g", { transform: `translate(${x} ${y})` });
const under = (item) => item.members.flatMap((member) => [member, ...under(member)]);
const shorten = (text, most) =>
  text.length > most ? `${text.slice(0, most / 2 - 1)}…${text.slice(-most / 2)}` : text;

function read() {
  if (json === byId("graph-data").dataset.graph) return;
  json = byId("graph-data").dataset.graph;
  const all = JSON.parse(json);
  for (const item of all) Object.assign(item, { needs: item.needs.map((n) => all[n]), members: [] });
  items = new Map(all.sort((a, b) => byName(a.path, b.path)).map((item) => [item.path, item]));
  for (const item of all) {
    item.parent = items.get(item.path.slice(0, Math.max(item.path.lastIndexOf("/"), 0)));
    item.parent?.members.push(item);
  }
  if (shape === shapeInSight()) paint();
  else draw();
}

// Laying out is the slow part, so neither a status nor what happens inside a fold causes it.
function shapeInSight() {
  const inSight = [...items.values()].filter(({ parent }) => !parent || opened.has(parent.path));
  return JSON.stringify(inSight.map((item) => [item.path, ...item.needs.map(({ path }) => path)]));
}

function draw() {
  shape = shapeInSight();
  const focused = document.activeElement.dataset.path;
  layout = layOut([...items.values()].filter((item) => !item.parent), opened);
  [boxes, edges] = [new Map(), []];
  scene.replaceChildren();
  drawLevel(scene, layout);
  if (!view.isMoved) view.fit(layout);
  paint();
  isRefocusing = true;
  boxes.get(focused)?.focus({ preventScroll: true });
  isRefocusing = false;
}

function drawLevel(parent, level) {
  for (const part of level.parts) {
    const layer = group(parent, part);
    const lines = add(layer, "g", {});
    for (const { from, to, points } of part.edges) {
      const paths = new Set([...from.boxes, ...to.boxes].map(({ item }) => item.path));
      edges.push({ paths, line: add(lines, "path", { class: "edge", d: curve(points) }) });
    }
    for (const block of part.blocks.sort((a, b) => a.x - b.x || a.y - b.y)) {
      const { width, height, frame, inner } = block;
      const holder = group(layer, block);
      if (frame) add(holder, "rect", { class: frame, width, height, rx: 10 });
      for (const box of block.boxes) drawBox(group(holder, box), box.item.path);
      if (inner) drawLevel(group(holder, inner), inner);
    }
  }
}

function curve(points) {
  const pieces = points.slice(1).map(({ x, y }, index) => {
    const [last, middle] = [points[index], (points[index].x + x) / 2];
    return `C${middle} ${last.y} ${middle} ${y} ${x} ${y}`;
  });
  return `M${points[0].x} ${points[0].y}${pieces.join("")}`;
}

function drawBox(box, path) {
  Object.assign(box, { role: "button", tabIndex: 0 }).dataset.path = path;
  add(box, "title", {});
  add(box, "rect", { ...BOX, rx: 7 });
  add(box, "text", { class: "name", x: 10, y: 19 });
  add(box, "text", { class: "kind", x: 10, y: 35 });
  add(box, "use", { x: 10, y: 42, width: 13, height: 13 });
  add(box, "text", { class: "word", x: 27, y: 53 });
  boxes.set(path, box);
}

// A folded group shows what is most urgent inside it.
function look(item) {
  if (opened.has(item.path)) return item;
  const members = under(item);
  const rank = (each) => URGENCY.indexOf(each.tone);
  const worst = members.reduce((a, b) => (rank(b) < rank(a) ? b : a), item);
  const count = members.filter((each) => each.word === worst.word).length;
  return worst === item ? item : { tone: worst.tone, word: `${count} ${worst.word}` };
}

function found() {
  const words = find.value.trim().toLowerCase();
  const has = (item) => [item.path, item.type, item.word].some((text) => text.toLowerCase().includes(words));
  return [...items.values()].filter(has);
}

function paint() {
  const matches = new Set(found());
  for (const [path, box] of boxes) {
    const item = items.get(path);
    paintBox(box, item, [item, ...under(item)].some((each) => matches.has(each)));
  }
  for (const { paths, line } of edges) {
    // Arrows share tracks, so the marked ones go on top.
    if (line.classList.toggle("near", paths.has(chosen))) line.parentNode.append(line);
  }
  const count = `${items.size} resource${items.size === 1 ? "" : "s"}`;
  write(byId("graph-count"), find.value.trim() ? `${matches.size} of ${count}` : count);
  describe(items.get(chosen));
}

function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function paintBox(box, item, isFound) {
  const [title, , name, kind, sign, status] = box.children;
  const { tone, word } = look(item);
  const size = item.members.length;
  const leaf = item.parent ? item.path.slice(item.parent.path.length + 1) : item.path;
  const fold = opened.has(item.path) ? "▾" : "▸";
  box.setAttribute("class", `box ${tone}${item.path === chosen ? " chosen" : ""}${isFound ? "" : " missed"}`);
  box.ariaExpanded = size ? opened.has(item.path) : null;
  sign.setAttribute("href", `#${isPlan ? "sign" : "i"}-${tone}`);
  write(title, `${item.path}, ${item.type}, ${word}`);
  write(name, size ? `${fold} ${shorten(leaf, 18)} (${size})` : shorten(leaf, 26));
  write(kind, shorten(item.type.length > 28 ? item.type.split("::").at(-1) : item.type, 28));
  write(status, word);
}

function describe(item) {
  byId("graph-detail").hidden = !item;
  if (!item) return;
  for (const key of ["path", "type", "word", "reason"]) write(byId(`detail-${key}`), item[key]);
  byId("detail-word").className = item.tone;
  for (const key of ["resource", "line"]) {
    byId(`detail-${key}`).href = `${graph.dataset[key]}?${new URLSearchParams({ path: item.path })}`;
  }
  byId("detail-resource").hidden = !item.is_stored;
  list(byId("detail-needs"), "Needs", item.needs);
  list(byId("detail-users"), "Needed by", [...items.values()].filter((each) => each.needs.includes(item)));
}

function list(element, words, some) {
  const links = some.slice(0, MOST_LINKS).flatMap(({ path }, index) => [
    index ? ", " : `${words} `,
    Object.assign(document.createElement("a"), { href: `#${encodeURIComponent(path)}`, textContent: path }),
  ]);
  const fresh = document.createElement("p");
  fresh.append(...links, some.length > MOST_LINKS ? ` and ${some.length - MOST_LINKS} more` : "");
  if (fresh.textContent !== element.textContent) element.replaceChildren(...(some.length ? fresh.childNodes : []));
}

function choose(path) {
  chosen = path;
  history.replaceState(null, "", path ? `#${encodeURIComponent(path)}` : location.pathname);
  paint();
}

function goTo(item) {
  if (!item) return;
  for (let parent = item.parent; parent; parent = parent.parent) opened.add(parent.path);
  if (!boxes.has(item.path)) draw();
  choose(item.path);
  if (!view.isMoved) view.fit(layout);
  view.reveal(boxes.get(item.path));
}

function press({ target }) {
  const path = target.closest(".box")?.dataset.path;
  choose(path);
  if (!path) return;
  if (!items.get(path).members.length) return view.reveal(boxes.get(path));
  const before = boxes.get(path).getBoundingClientRect();
  if (!opened.delete(path)) opened.add(path);
  draw();
  const after = boxes.get(path).getBoundingClientRect();
  if (view.isMoved) view.pan(before.x - after.x, before.y - after.y);
}

function followAddress() {
  goTo([...items.values()].find(({ path }) => location.hash === `#${encodeURIComponent(path)}`));
}

function leaveDetail() {
  boxes.get(chosen)?.focus();
  choose(undefined);
}

canvas.addEventListener("click", press);
canvas.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" && event.key !== " ") return;
  event.preventDefault();
  press(event);
  // The links are otherwise hundreds of boxes away.
  if (chosen && !items.get(chosen).members.length) byId("detail-close").focus();
});
// A listener for focus on an SVG element would itself make that a stop for the Tab key.
graph.addEventListener("focusin", ({ target }) => {
  if (!isRefocusing && target.matches(".box:focus-visible")) view.reveal(target);
});
graph.addEventListener("keydown", ({ key }) => key === "Escape" && leaveDetail());
find.addEventListener("input", paint);
find.addEventListener("keydown", ({ key }) => {
  if (key !== "Enter") return;
  const matches = found();
  goTo(matches[(matches.indexOf(items.get(chosen)) + 1) % matches.length]);
});
byId("detail-close").addEventListener("click", leaveDetail);
byId("graph-in").addEventListener("click", () => view.zoom(1.3));
byId("graph-out").addEventListener("click", () => view.zoom(1 / 1.3));
byId("graph-fit").addEventListener("click", () => view.fit(layout));
addEventListener("hashchange", followAddress);
document.addEventListener("htmx:afterSettle", read);
new ResizeObserver(() => view.isMoved || view.fit(layout)).observe(canvas);

read();
followAddress();
