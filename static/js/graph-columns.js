// Sets joined blocks in columns, each to the right of what it needs. Libraries for this take
// seconds at 500 blocks, since they give every long arrow a track of its own. Here all the arrows
// that leave a block share one, and no column grows much taller than the picture is wide.

const LANE = 48;
const TRACK = 8;
const SWEEPS = 4;

// The blocks come with their `needs` and `users`, each after its needs.
function inColumns(blocks) {
  const columns = assignColumns(blocks);
  const arrows = layTracks(blocks, columns);
  for (const column of columns) settle(column, "before");
  for (let sweep = 0; sweep < SWEEPS; sweep += 1) {
    for (const column of columns.toReversed()) settle(column, "after");
    for (const column of columns) settle(column, "before");
  }
  const top = Math.min(...columns.map(([slot]) => slot.y));
  let [width, height] = [-LANE, 0];
  for (const column of columns) {
    const x = width + LANE;
    width = x + Math.max(...column.map((slot) => slot.width));
    for (const slot of column) Object.assign(slot, { x, right: width, y: slot.y - top });
    height = Math.max(height, column.at(-1).y + column.at(-1).height);
  }
  const edges = arrows.map((slots) => ({ from: slots[0], to: slots.at(-1), points: route(slots) }));
  return { width, height, blocks, edges };
}

function assignColumns(blocks) {
  const area = blocks.reduce((sum, block) => sum + (block.width + LANE) * block.height, 0);
  const tallest = Math.max(8 * BOX.height, Math.sqrt(area / 3));
  const filled = [];
  function put(block, column) {
    block.column = column;
    filled[column] = (filled[column] ?? 0) + block.height;
  }
  for (const block of blocks) {
    let column = Math.max(-1, ...block.needs.map((need) => need.column)) + 1;
    while (filled[column] >= tallest) column += 1;
    put(block, column);
  }
  // What needs little, such as a key or a script, belongs next to what uses it.
  for (const block of blocks.toReversed().filter(({ needs, users }) => users.length > needs.length)) {
    filled[block.column] -= block.height;
    let column = Math.min(...block.users.map((user) => user.column)) - 1;
    while (column > block.column && filled[column] >= tallest) column -= 1;
    put(block, column);
  }
  const columns = filled.map(() => []);
  for (const block of blocks) columns[block.column].push(block);
  const used = columns.filter((column) => column.length);
  used.forEach((column, index) => column.forEach((block) => (block.column = index)));
  return used;
}

// A track has a slot in each column that it crosses, so that it passes behind no box.
// Returns the slots of each arrow.
function layTracks(blocks, columns) {
  const open = (slot) => Object.assign(slot, { y: 0, before: [], after: [] });
  function join(from, to) {
    from.after.push(to);
    to.before.push(from);
  }
  blocks.forEach(open);
  return blocks.flatMap((block) => {
    const track = [block];
    return block.users.map((user) => {
      const span = user.column - block.column;
      while (track.length < span) {
        const slot = open({ width: 0, height: 0 });
        columns[block.column + track.length].push(slot);
        join(track.at(-1), slot);
        track.push(slot);
      }
      join(track[span - 1], user);
      return [...track.slice(0, span), user];
    });
  });
}

const middleOf = (slot) => slot.y + slot.height / 2;

// Moves each slot level with its neighbours on one side. Those that would overlap move as one run.
function settle(column, side) {
  for (const slot of column) {
    const near = slot[side].length ? slot[side] : [slot];
    slot.wish = near.reduce((sum, each) => sum + middleOf(each), 0) / near.length;
  }
  const runs = [];
  const shift = (run) => run.sum / run.size;
  let bottom = 0;
  for (const slot of column.sort((a, b) => a.wish - b.wish)) {
    const margin = (slot.height ? SPACE : TRACK) / 2;
    slot.y = bottom + margin;
    bottom = slot.y + slot.height + margin;
    const run = { size: 1, sum: slot.wish - middleOf(slot) };
    while (runs.length && shift(runs.at(-1)) > shift(run)) {
      const above = runs.pop();
      run.size += above.size;
      run.sum += above.sum;
    }
    runs.push(run);
  }
  const shifts = runs.flatMap((run) => Array(run.size).fill(shift(run)));
  column.forEach((slot, index) => (slot.y += shifts[index]));
}

// An arrow climbs only in the lanes between the columns, and ends level for the sake of its head.
function route(slots) {
  return slots.flatMap((slot, index) => {
    const ends = index === slots.length - 1 ? [slot.x - 8, slot.x] : [slot.x + slot.width, slot.right];
    return ends.map((x) => ({ x, y: middleOf(slot) }));
  });
}
