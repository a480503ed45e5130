// Draws a control-flow graph in layers: blocks are ranked along forward edges, a longer edge gets a waypoint in each
// layer that it crosses, and each layer is ordered by where its neighbours are.

const MAX_GRAPH_POINTS = 5000;
const LAYER_HEIGHT = 46, BLOCK_HEIGHT = 20, GAP = 12, LETTER_WIDTH = 6.7, MAX_LETTERS = 24, SWEEPS = 6;

function svgElement(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
  node.append(...children);
  return node;
}

function reversePostOrder(blocks) {
  const order = [], seen = new Set();
  for (let root = 0; root < blocks.length; root++) {
    const path = seen.has(root) ? [] : [[root, 0]], finished = [];
    seen.add(root);
    while (path.length > 0) {
      const top = path.at(-1), next = blocks[top[0]][1].at(--top[1]);
      if (next === undefined) {
        finished.push(path.pop()[0]);
      } else if (!seen.has(next)) {
        seen.add(next);
        path.push([next, 0]);
      }
    }
    finished.reverse().forEach(block => order.push(block));
  }
  return order;
}

// Gives the layers, and each edge as its points from top to bottom. Null if there are too many points.
function layOut(blocks) {
  const order = reversePostOrder(blocks), places = [], layers = [], edges = [];
  order.forEach((block, place) => places[block] = place);
  const point = (rank, width) => ({ rank, width, above: [], below: [], x: 0 });
  const nodes = blocks.map(([name]) => {
    const label = name.replace(/^%/, "").slice(0, MAX_LETTERS);
    return { ...point(0, label.length * LETTER_WIDTH + 14), name, label };
  });
  for (const from of order) {
    for (const to of new Set(blocks[from][1])) {
      const isBack = places[to] <= places[from];
      nodes[to].rank = isBack ? nodes[to].rank : Math.max(nodes[to].rank, nodes[from].rank + 1);
      edges.push({ isBack, points: [nodes[from], nodes[to]] });
    }
  }
  const add = node => (layers[node.rank] ??= []).push(node);
  order.forEach(block => add(nodes[block]));
  let count = nodes.length;
  for (const edge of edges) {
    edge.rises = edge.points[0].rank > edge.points[1].rank;
    const [top, bottom] = edge.rises ? edge.points.reverse() : edge.points;
    if ((count += bottom.rank - top.rank) > MAX_GRAPH_POINTS) return null;
    const between = Array.from({ length: bottom.rank - top.rank - 1 }, (_, index) => point(top.rank + 1 + index, 0));
    between.forEach(add);
    edge.points = [top, ...between, bottom];
    edge.points.slice(1).forEach((lower, index) => {
      lower.above.push(edge.points[index]);
      edge.points[index].below.push(lower);
    });
  }
  for (let sweep = 0; sweep <= SWEEPS; sweep++) {
    (sweep % 2 ? layers.toReversed() : layers).forEach(layer => placeLayer(layer, sweep % 2 ? "below" : "above"));
  }
  return { layers, nodes, edges };
}

// Puts each point as near to the middle of its neighbours as the others in the layer allow.
function placeLayer(layer, side) {
  const mean = (items, value) => items.reduce((sum, item) => sum + value(item), 0) / items.length;
  layer.forEach(node => node.wish = node[side].length > 0 ? mean(node[side], other => other.x) : node.x);
  layer.sort((one, other) => one.wish - other.wish);
  let edge = -Infinity;
  for (const node of layer) {
    node.x = Math.max(node.wish, edge + node.width / 2);
    edge = node.x + node.width / 2 + GAP;
  }
  const drift = mean(layer, node => node.x - node.wish);
  layer.forEach(node => node.x -= drift);
}

function edgePath({ points, rises, isBack }) {
  const y = node => node.rank * LAYER_HEIGHT, half = BLOCK_HEIGHT / 2;
  if (points[0] === points[1]) {
    return `M${points[0].x + points[0].width / 2},${y(points[0]) + 5} c20,10 20,-20 0,-10`;
  }
  // An edge that goes back keeps beside the one that came down.
  const x = node => node.x + (isBack && node.width > 0 ? 12 : 0);
  const [first, ...rest] = rises ? points.toReversed() : points, step = rises ? -1 : 1;
  let path = `M${x(first)},${y(first) + step * half}`, previous = first;
  for (const node of rest) {
    const middle = (y(previous) + y(node)) / 2;
    path += ` C${x(previous)},${middle} ${x(node)},${middle} ${x(node)},${y(node) - step * half}`;
    path += node.width === 0 ? ` v${step * BLOCK_HEIGHT}` : "";
    previous = node;
  }
  return path;
}

// `blocks` has each block's name and the places of its successors. `numberOf` turns a name into its `data-name`.
function drawGraph(blocks, numberOf) {
  const layout = layOut(blocks);
  if (layout === null) return `${blocks.length} blocks are too many to draw.`;
  const points = layout.layers.flat(), margin = 24;
  const left = Math.min(...points.map(node => node.x - node.width / 2)) - margin;
  const width = Math.max(...points.map(node => node.x + node.width / 2)) + margin - left;
  const height = layout.layers.length * LAYER_HEIGHT;
  const arrow = { id: "arrow", viewBox: "0 0 6 6", refX: 6, refY: 3, markerWidth: 6, markerHeight: 6, orient: "auto" };
  const edges = layout.edges.map(edge =>
    svgElement("path", { d: edgePath(edge), class: edge.isBack ? "edge back" : "edge", "marker-end": "url(#arrow)" }));
  const nodes = layout.nodes.map(({ name, label, x, rank, width }) =>
    svgElement("g", { "data-name": numberOf(name), transform: `translate(${x},${rank * LAYER_HEIGHT})` },
      svgElement("rect", { x: -width / 2, y: -BLOCK_HEIGHT / 2, width, height: BLOCK_HEIGHT, rx: 4 }),
      svgElement("text", { y: 4 }, label)));
  return svgElement("svg", { width, height, viewBox: `${left} ${-BLOCK_HEIGHT} ${width} ${height}` },
    svgElement("marker", arrow, svgElement("path", { d: "M0,0 L6,3 L0,6 z" })), ...edges, ...nodes);
}
