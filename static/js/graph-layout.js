// Where each box of a graph goes. A resource needs only its siblings, so each open group is laid
// out by itself, and takes part in its parent's layout as one large box.

const BOX = { width: 216, height: 62 };
const SPACE = 14;
const LEAST_ALIKE = 7;

function usersOf(needs) {
  const users = new Map([...needs.keys()].map((each) => [each, []]));
  for (const [each, some] of needs) for (const need of some) users.get(need).push(each);
  return users;
}

// Each after its needs, and as soon as can be. Leftovers of several revisions may form a circle.
function inOrder(items) {
  const present = new Set(items);
  const needs = new Map(items.map((item) => [item, item.needs.filter((need) => present.has(need))]));
  const users = usersOf(needs);
  const waiting = new Map(items.map((item) => [item, needs.get(item).length]));
  const [order, ready] = [[], items.filter((item) => !waiting.get(item)).reverse()];
  while (ready.length) {
    order.push(ready.pop());
    for (const user of users.get(order.at(-1)).reverse()) {
      waiting.set(user, waiting.get(user) - 1);
      if (!waiting.get(user)) ready.push(user);
    }
  }
  return [...new Set([...order, ...items])];
}

// In that order, without each need that another implies.
function directNeeds(items) {
  const [direct, bits, earlier] = [new Map(), new Map(), new Map()];
  for (const item of inOrder(items)) {
    const needs = item.needs.filter((need) => bits.has(need));
    const implied = needs.reduce((all, need) => all | earlier.get(need), 0n);
    direct.set(item, needs.filter((need) => !(implied & bits.get(need))));
    earlier.set(item, needs.reduce((all, need) => all | bits.get(need), implied));
    bits.set(item, 1n << BigInt(bits.size));
  }
  return direct;
}

// Many boxes with the same neighbours make one grid, rather than an endless column.
function blocksOf(items, needs, opened) {
  const users = usersOf(needs);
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

// Parts that no arrow joins are laid out apart, and then set in rows.
function layOut(items, opened) {
  const direct = directNeeds(items);
  const blocks = blocksOf(items, direct, opened);
  const blockOf = new Map(blocks.flatMap((block) => block.boxes.map(({ item }) => [item, block])));
  const distinct = (some) => [...new Set(some.map((item) => blockOf.get(item)))];
  const needs = new Map([...direct].map(([item, some]) => [blockOf.get(item), distinct(some)]));
  for (const [block, users] of usersOf(needs)) Object.assign(block, { users, needs: needs.get(block) });
  for (const first of blocks) {
    const part = new Set(first.part ? [] : [first]);
    for (const block of part) {
      block.part = first;
      for (const near of [...block.needs, ...block.users]) part.add(near);
    }
  }
  const parts = [...Map.groupBy(needs.keys(), (block) => block.part).values()].map(inColumns);
  return inRows(parts.sort((a, b) => b.height - a.height));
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
