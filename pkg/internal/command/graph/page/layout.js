// A layered layout, from left to right: choose columns, order each to avoid crossings, then choose heights.

const MARGIN = 28;
const ROW_GAP = 10;
const COLUMN_GAP = 52;
// A box with more edges than this on one side gathers them in an upright trunk, where curves would overlap.
const WIDEST_FAN = 8;
const TRUNK_GAP = 12;
const CORNER = 8;
// An edge that spans more columns than this gets no lane, or deep graphs would need millions of them.
const LONGEST_LANE = 16;
const SWEEPS = 12;

/** @typedef {"left" | "right"} Side */

/** @type {<Item>(items: Item[]) => Item} */
const lastOf = (items) => items[items.length - 1];

// A Box is one item of the layout: a group, a block of groups, or a point on an edge's lane. Its y is its middle.
class Box {
  /** @type {Box[]} */ children = [];
  // isLast sends it to the last column.
  isLast = false;
  x = 0;
  y = 0;

  // The remaining fields are private to the layout.
  /** @type {Box[]} */ left = [];
  /** @type {Box[]} */ right = [];
  /** @type {Box[]} */ laneIn = [this];
  /** @type {Box[]} */ laneOut = [this];
  column = 0;
  row = 0;
  parentCount = 0;
  waiting = 0;
  wish = 0;
  offset = 0;
  columnEnd = 0;
  trunkIn = 0;
  trunkOut = 0;

  /**
   * @param {number} width
   * @param {number} height
   */
  constructor(width, height) {
    this.width = width;
    this.height = height;
  }
}

/**
 * layOut gives each box an x and a y. It returns the size of the whole, the x of the last column, and the edges.
 * @param {Box[]} boxes
 */
function layOut(boxes) {
  assignColumns(boxes);
  const edges = addLanes(boxes);
  const columns = untangle(depthFirst(boxes));
  const height = assignHeights(columns);
  const width = assignWidths(columns);
  const lastColumn = lastOf(columns)?.[0].x ?? 0;
  return {
    width,
    height,
    lastColumn,
    edges: edges.map(({ from, to, stops }) => ({ from, to, path: pathThrough(stops) })),
  };
}

/** @param {Box[]} boxes */
function assignColumns(boxes) {
  for (const box of boxes) for (const child of box.children) child.parentCount++;
  for (const box of boxes) box.waiting = box.parentCount;
  const ready = boxes.filter((box) => box.waiting === 0);
  let last = 0;
  for (const box of ready) {
    last = Math.max(last, box.column);
    for (const child of box.children) {
      child.column = Math.max(child.column, box.column + 1);
      if (--child.waiting === 0) ready.push(child);
    }
  }
  for (const box of boxes) if (box.isLast) box.column = last;
}

/**
 * addLanes leads long edges through an empty box in each column that they pass.
 * Edges share the lane of their busier end.
 * @param {Box[]} boxes
 */
function addLanes(boxes) {
  /** @type {(from: Box, to: Box) => void} */
  const join = (from, to) => {
    from.right.push(to);
    to.left.push(from);
  };
  /**
   * lane returns a box and the next places of its lane, to the right or to the left.
   * @type {(box: Box, step: number, length: number) => Box[]}
   */
  const lane = (box, step, length) => {
    const places = step > 0 ? box.laneOut : box.laneIn;
    while (places.length < length) {
      const place = new Box(0, 0);
      place.column = box.column + step * places.length;
      if (step > 0) join(lastOf(places), place);
      else join(place, lastOf(places));
      places.push(place);
    }
    return places.slice(0, length);
  };
  return boxes.flatMap((from) =>
    from.children.map((to) => {
      const span = to.column - from.column;
      if (span > LONGEST_LANE) return { from, to, stops: [from, to] };
      const [start, end] =
        from.children.length > to.parentCount ? [lane(from, 1, span), [to]] : [[from], lane(to, -1, span)];
      join(lastOf(start), lastOf(end));
      return { from, to, stops: [...start, ...end.reverse()] };
    }),
  );
}

/**
 * depthFirst returns the boxes and lanes in an order that already leaves a tree without crossings.
 * @param {Box[]} boxes
 */
function depthFirst(boxes) {
  /** @type {Set<Box>} */
  const order = new Set();
  const stack = boxes.filter((box) => box.left.length === 0).reverse();
  while (stack.length > 0) {
    const [box] = stack.splice(-1);
    if (order.has(box)) continue;
    order.add(box);
    stack.push(...box.right.toReversed());
  }
  return [...order];
}

/**
 * endToEnd orders each connected part from one of its far ends, which straightens parents that share children.
 * It never passes through the first column, since "all" connects everything.
 * @param {Box[]} boxes
 */
function endToEnd(boxes) {
  /** @param {Box} start */
  const spread = (start) => {
    const found = new Set([start]);
    for (const box of found) {
      for (const next of box.column > 0 ? [...box.left, ...box.right] : []) if (next.column > 0) found.add(next);
    }
    return [...found];
  };
  /** @type {Set<Box>} */
  const order = new Set();
  for (const box of boxes) if (!order.has(box)) for (const next of spread(lastOf(spread(box)))) order.add(next);
  return order;
}

/**
 * untangle returns the columns in the best order that it finds, from either of two starts.
 * @param {Box[]} boxes
 */
function untangle(boxes) {
  /** @type {Box[][]} */
  let best = [];
  let fewest = Infinity;
  for (const order of [boxes, endToEnd(boxes)]) {
    /** @type {Box[][]} */
    const columns = [];
    for (const box of order) box.row = (columns[box.column] ??= []).push(box) - 1;
    for (let sweep = 0; sweep <= 2 * SWEEPS && fewest > 0; sweep++) {
      const crossings = countCrossings(columns);
      if (crossings < fewest) [best, fewest] = [columns.map((column) => [...column]), crossings];
      for (const column of sweep % 2 ? columns.toReversed() : columns)
        sortByNeighbours(column, sweep % 2 ? "right" : "left");
    }
  }
  return best;
}

/**
 * sortByNeighbours leaves a box in its row if it has no neighbour on that side.
 * @param {Box[]} column
 * @param {Side} side
 */
function sortByNeighbours(column, side) {
  const pulled = column.filter((box) => box[side].length > 0);
  const rows = pulled.map((box) => box.row);
  for (const box of pulled) box.wish = box[side].reduce((sum, other) => sum + other.row, 0) / box[side].length;
  pulled.sort((a, b) => a.wish - b.wish);
  pulled.forEach((box, i) => (column[(box.row = rows[i])] = box));
}

/** @param {Box[][]} columns */
function countCrossings(columns) {
  let crossings = 0;
  for (let i = 1; i < columns.length; i++) {
    const ends = new Uint32Array(columns[i].length + 1); // a Fenwick tree of the edges so far, by their end row
    let seen = 0;
    for (const box of columns[i - 1]) {
      for (const { row } of box.right) {
        crossings += seen;
        for (let at = row + 1; at > 0; at -= at & -at) crossings -= ends[at];
      }
      for (const { row } of box.right) for (let at = row + 1; at < ends.length; at += at & -at) ends[at]++;
      seen += box.right.length;
    }
  }
  return crossings;
}

/**
 * assignHeights lets every edge pull on both its ends. Then it straightens edges, outward from the fullest column.
 * @param {Box[][]} columns
 */
function assignHeights(columns) {
  const boxes = columns.flat();
  for (const box of boxes) box.y = 0;
  for (let sweep = 0; sweep < 2 * SWEEPS; sweep++) {
    for (const column of sweep % 2 ? columns.toReversed() : columns) settle(column, ["left", "right"]);
  }
  const fills = columns.map((column) => column.reduce((sum, box) => sum + box.height + ROW_GAP, 0));
  const fullest = fills.indexOf(Math.max(...fills));
  for (const column of columns.slice(fullest + 1)) settle(column, ["left"]);
  for (const column of columns.slice(0, Math.max(fullest, 0)).reverse()) settle(column, ["right"]);
  const top = boxes.reduce((least, box) => Math.min(least, box.y - box.height / 2), Infinity);
  for (const box of boxes) box.y = Math.round(box.y - top + MARGIN);
  return boxes.reduce((most, box) => Math.max(most, box.y + box.height / 2), 0) + MARGIN;
}

/**
 * pullOn returns the height to which the edges on some sides pull a box, and how hard.
 * An edge pulls less if its other end has many edges.
 * @param {Box} box
 * @param {Side[]} sides
 */
function pullOn(box, sides) {
  let weight = 1e-6; // A box without such edges stays where it is, unless pushed.
  let sum = weight * box.y;
  for (const side of sides) {
    for (const other of box[side]) {
      const strength = 1 / (box[side].length * other[side === "left" ? "right" : "left"].length) ** 2;
      weight += strength;
      sum += strength * other.y;
    }
  }
  return { y: sum / weight, weight };
}

/**
 * settle puts the boxes of a column as near to where they are pulled as their order allows.
 * Boxes that would overlap join into a run, which moves as one.
 * @param {Box[]} column
 * @param {Side[]} sides
 */
function settle(column, sides) {
  /** @type {{size: number, top: number, weight: number}[]} */
  const runs = [];
  let offset = 0;
  for (const box of column) {
    box.offset = offset + box.height / 2;
    offset += box.height + ROW_GAP;
    const { y, weight } = pullOn(box, sides);
    const run = { size: 1, top: y - box.offset, weight };
    while (runs.length > 0 && lastOf(runs).top > run.top) {
      const [above] = runs.splice(-1);
      run.top = (run.top * run.weight + above.top * above.weight) / (run.weight + above.weight);
      run.weight += above.weight;
      run.size += above.size;
    }
    runs.push(run);
  }
  let row = 0;
  for (const run of runs) for (const box of column.slice(row, (row += run.size))) box.y = run.top + box.offset;
}

/**
 * extraGap gives steep curves room, so that they can be told apart.
 * @param {Box[]} column
 */
function extraGap(column) {
  const curved = column.filter((box) => box.left.length <= WIDEST_FAN);
  const drops = curved.flatMap((box) =>
    box.left.filter((from) => !from.trunkOut).map((from) => Math.abs(from.y - box.y)),
  );
  return Math.round(Math.min(drops.reduce((most, drop) => Math.max(most, drop), 0) / 8, COLUMN_GAP));
}

/** @param {Box[][]} columns */
function assignWidths(columns) {
  let x = MARGIN;
  /** @type {(column: Box[], side: Side, key: "trunkIn" | "trunkOut") => void} */
  const placeTrunks = (column, side, key) => {
    /** @type {number[]} */
    const ends = []; // for each track, where its last trunk ends
    for (const box of column.filter((each) => each[side].length > WIDEST_FAN)) {
      const heights = [box, ...box[side]].map((each) => each.y);
      const free = ends.findIndex((end) => end < Math.min(...heights));
      const track = free < 0 ? ends.length : free;
      ends[track] = Math.max(...heights);
      box[key] = x + track * TRUNK_GAP;
    }
    x += ends.length * TRUNK_GAP;
  };
  for (const column of columns) {
    x += extraGap(column);
    placeTrunks(column, "left", "trunkIn");
    if (column !== columns[0]) x += COLUMN_GAP / 2;
    const width = column.reduce((most, box) => Math.max(most, box.width), 0);
    for (const box of column) Object.assign(box, { x, columnEnd: x + width });
    x += width + COLUMN_GAP / 2;
    placeTrunks(column, "right", "trunkOut");
  }
  return x;
}

/**
 * pathThrough runs straight within a column and bends only between columns, so it passes under no box.
 * @param {Box[]} stops
 */
function pathThrough(stops) {
  const hops = stops.slice(1).map((to, i) => hop(stops[i], to));
  return `M${stops[0].x + stops[0].width} ${stops[0].y}${hops.join("")}`;
}

/**
 * @param {Box} from
 * @param {Box} to
 */
function hop(from, to) {
  // Between two trunks, an edge would seem to join all that they gather.
  const trunk = from.trunkOut && to.trunkIn ? 0 : from.trunkOut || to.trunkIn;
  if (!trunk) {
    const middle = (from.columnEnd + to.x) / 2;
    return `H${from.columnEnd}C${middle} ${from.y} ${middle} ${to.y} ${to.x} ${to.y}`;
  }
  const turn = Math.min(Math.max((to.y - from.y) / 2, -CORNER), CORNER);
  return `H${trunk - CORNER}q${CORNER} 0 ${CORNER} ${turn}V${to.y - turn}q0 ${turn} ${CORNER} ${turn}H${to.x}`;
}
