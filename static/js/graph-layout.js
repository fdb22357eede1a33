// Where each box of a graph goes. A resource needs only its siblings, so each open group is laid
// out by itself, and takes part in its parent's layout as one large box.

const BOX = { width: 216, height: 62 };
const SPACE = 14;
const LANE = 52;
const LEAST_ALIKE = 7;

// Drops each need that another implies. Leftovers of several revisions may form a circle.
function directNeeds(items) {
  const bits = new Map(items.map((item, index) => [item, 1n << BigInt(index)]));
  const needs = new Map(items.map((item) => [item, item.needs.filter((need) => bits.has(need))]));
  const earlier = new Map();
  const implied = (item) => needs.get(item).reduce((all, need) => all | before(need), 0n);
  function before(item) {
    if (!earlier.has(item)) {
      earlier.set(item, 0n);
      earlier.set(item, needs.get(item).reduce((all, need) => all | bits.get(need), implied(item)));
    }
    return earlier.get(item);
  }
  return new Map(
    items.map((item) => {
      const known = implied(item);
      return [item, needs.get(item).filter((need) => !(known & bits.get(need)))];
    }),
  );
}

// Many boxes with the same neighbours make one grid, where dagre would make an endless column.
function blocksOf(items, needs, opened) {
  const users = new Map(items.map((item) => [item, []]));
  for (const item of items) for (const need of needs.get(item)) users.get(need).push(item);
  const paths = (some) => some.map((each) => each.path);
  const alike = Map.groupBy(items, (item) =>
    isOpen(item, opened) ? item : JSON.stringify([needs.get(item), users.get(item)].map(paths)),
  );
  return [...alike.values()].flatMap((same) =>
    same.length >= LEAST_ALIKE ? [grid(same)] : same.map((item) => single(item, opened)),
  );
}

const isOpen = (item, opened) => item.members.length > 0 && opened.has(item.path);

function grid(items) {
  const columns = Math.ceil(Math.sqrt(items.length / 2));
  const [across, down] = [BOX.width + SPACE, BOX.height + SPACE];
  return {
    width: columns * across + SPACE,
    height: Math.ceil(items.length / columns) * down + SPACE,
    frame: "alike",
    boxes: items.map((item, index) => ({
      item,
      x: SPACE + (index % columns) * across,
      y: SPACE + Math.floor(index / columns) * down,
    })),
  };
}

function single(item, opened) {
  if (!isOpen(item, opened)) return { ...BOX, boxes: [{ item, x: 0, y: 0 }] };
  const inner = layOut(item.members, opened);
  return {
    width: inner.width + 2 * SPACE,
    height: inner.height + BOX.height + 3 * SPACE,
    frame: "holder",
    boxes: [{ item, x: SPACE, y: SPACE }],
    inner: { ...inner, x: SPACE, y: BOX.height + 2 * SPACE },
  };
}

// Parts that no arrow joins are laid out apart, which is quick, and then set in rows.
function layOut(items, opened) {
  const needs = directNeeds(items);
  const blocks = blocksOf(items, needs, opened);
  const ids = new Map(blocks.flatMap((block, id) => block.boxes.map(({ item }) => [item, id])));
  const whole = new dagre.graphlib.Graph();
  blocks.forEach((block, id) => whole.setNode(id, block));
  for (const item of items) {
    for (const need of needs.get(item)) whole.setEdge(ids.get(need), ids.get(item), {});
  }
  const parts = dagre.graphlib.alg.components(whole).map((members) => layOutPart(whole, members));
  return inRows(parts.sort((a, b) => b.height - a.height));
}

function layOutPart(whole, ids) {
  const blocks = ids.map((id) => Object.assign(whole.node(id), { x: 0, y: 0 }));
  if (ids.length === 1) return { width: blocks[0].width, height: blocks[0].height, blocks, edges: [] };
  const members = new Set(ids);
  const part = whole.filterNodes((id) => members.has(id));
  const ranker = ids.length > 100 ? "tight-tree" : "network-simplex";
  dagre.layout(part.setGraph({ rankdir: "LR", nodesep: SPACE, ranksep: LANE, edgesep: 8, ranker }));
  for (const block of blocks) {
    block.x -= block.width / 2;
    block.y -= block.height / 2;
  }
  const edges = part.edges().map((edge) => {
    const [from, to] = [part.node(edge.v), part.node(edge.w)];
    return { from, to, points: route(from, to, part.edge(edge).points) };
  });
  return { width: part.graph().width, height: part.graph().height, blocks, edges };
}

// Dagre's inner points lie by turns in a lane between two columns, and in a column. An arrow
// climbs only in the lanes, so that it passes behind no box.
function route(from, to, points) {
  const start = { x: from.x + from.width, y: from.y + from.height / 2 };
  const end = { x: to.x, y: to.y + to.height / 2 };
  const stops = [start, ...points.slice(1, -1), end];
  const crossing = ({ x }, index) => [
    { x: x - LANE / 2, y: stops[index - 1].y },
    { x: x + LANE / 2 - 8, y: stops[index + 1].y },
  ];
  const isLane = (index) => index % 2 && index < stops.length - 1;
  return stops.flatMap((stop, index) => (isLane(index) ? crossing(stop, index) : stop));
}

function inRows(parts) {
  const gap = 2 * SPACE;
  const area = parts.reduce((sum, part) => sum + (part.width + gap) * (part.height + gap), 0);
  const most = Math.max(Math.sqrt(2 * area), ...parts.map((part) => part.width));
  let [x, y, width, height] = [0, 0, 0, 0];
  for (const part of parts) {
    if (x + part.width > most) [x, y] = [0, height + gap];
    Object.assign(part, { x, y });
    [width, height] = [Math.max(width, x + part.width), Math.max(height, y + part.height)];
    x += part.width + gap;
  }
  return { width, height, parts };
}
