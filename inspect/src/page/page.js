// Builds the columns from the page's data. Whatever comes from the input goes into text nodes only.

// Columns start folded where opening them all would take more lines than this.
const MAX_OPEN_LINES = 20000;
const HUES = [48, 200, 300, 20, 160, 255];
// A label, a name with its sigil, or a string, inside which nothing is a name.
const TOKEN = /^(?:"[^"]*"|[\w.$-]+)(?=:$)|^bb\.\d+|[%@$&](?:"[^"]*"|[\w.$-]+)|"[^"]*"/g;

const byId = id => document.getElementById(id);
const functions = JSON.parse(byId("data").textContent);
const numbers = new Map(), highlights = new Map();
let columns = [];

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

// IR and machine code share their globals, but %1 means something else in each.
function numberOf(name, isMachineCode) {
  const key = (name.startsWith("@") || isMachineCode ? "" : "ir ") + name;
  if (!numbers.has(key)) numbers.set(key, numbers.size);
  return numbers.get(key);
}

function lineElement({ text, mark }, isMachineCode) {
  const line = element("div", /^[#;]|^ +successors:/.test(text) ? `${mark} comment` : mark);
  let done = 0;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    const hasSigil = /^[%@$&]/.test(token) && !(index === 0 && text.endsWith(":"));
    if (!hasSigil && index > 0) continue;
    const span = element("span", hasSigil ? "" : "label", token);
    span.dataset.name = numberOf(hasSigil ? token : `%${token}`, isMachineCode);
    line.append(text.slice(done, index), span);
    done = index + token.length;
  }
  line.append(text.slice(done));
  return line;
}

// The lines of a column, the removed ones among them.
function applyEdits(before, pass) {
  const lines = [];
  let next = 0;
  for (const edit of pass.edits ?? [before.length]) {
    if (typeof edit === "string") {
      lines.push({ text: edit, mark: pass.fresh ? "" : "added" });
    } else {
      const mark = edit < 0 ? "removed" : "";
      before.slice(next, next += Math.abs(edit)).forEach(({ text }) => lines.push({ text, mark }));
    }
  }
  return lines;
}

function timeText(nanoseconds) {
  return nanoseconds < 1e6 ? `${(nanoseconds / 1e3).toFixed(1)} µs` : `${(nanoseconds / 1e6).toFixed(2)} ms`;
}

function makeColumn(pass, lines, graph) {
  const count = mark => lines.filter(line => line.mark === mark).length;
  // The first line of machine code names the stage, which a pass may advance with nothing to do.
  const isIdle = !pass.fresh && !lines.some(({ mark, text }) => mark && !text.startsWith("# Machine code"));
  const heading = element("button", "heading", element("span", "name", pass.name));
  heading.title = isIdle ? `${pass.title} (no change)` : pass.title;
  if (!isIdle && !pass.fresh) heading.append(element("span", "", `+${count("added")} −${count("removed")}`));
  if ("nanoseconds" in pass) heading.append(element("span", "time", timeText(pass.nanoseconds)));
  const code = element("div", "code"), section = element("section", isIdle ? "idle" : "", heading, code);
  const column = { pass, isIdle, lines, graph, section, heading, code };
  heading.onclick = () => setOpen(column, section.classList.contains("folded"));
  section.onclick = () => select(column);
  return column;
}

function setOpen({ pass, lines, section, heading, code }, isOpen) {
  if (isOpen && !code.hasChildNodes()) lines.forEach(line => code.append(lineElement(line, pass.machine)));
  section.classList.toggle("folded", !isOpen);
  heading.setAttribute("aria-expanded", isOpen);
}

function select(column) {
  if (column.section.classList.contains("current")) return;
  columns.forEach(other => other.section.classList.toggle("current", other === column));
  byId("graph-title").textContent = `Graph: ${column.pass.name}`;
  byId("graph").replaceChildren(drawGraph(column.graph, name => numberOf(name, column.pass.machine)));
}

function showFunction({ name, passes }) {
  let lines = [], graph = [];
  columns = passes.map(pass => {
    lines = applyEdits(pass.fresh ? [] : lines.filter(line => line.mark !== "removed"), pass);
    return makeColumn(pass, lines, graph = pass.graph ?? graph);
  });
  const changed = columns.filter(column => !column.isIdle);
  const isSmall = changed.reduce((sum, column) => sum + column.lines.length, 0) <= MAX_OPEN_LINES;
  columns.forEach(column => setOpen(column, isSmall ? changed.includes(column) : column === columns[0]));
  const time = timeText(passes.reduce((sum, pass) => sum + (pass.nanoseconds ?? 0), 0));
  byId("summary").textContent = `${changed.length - 1} of ${passes.length - 1} passes changed it, in ${time}`;
  byId("passes").replaceChildren(...columns.map(column => column.section));
  document.title = `${name} – llc-rs`;
  clearHighlights();
  select(columns[0]);
}

function paintHighlights() {
  const rules = [...highlights].map(([name, hue]) => `[data-name="${name}"] { --mark: hsl(${hue} 95% 55% / 0.5); }`);
  byId("highlights").textContent = rules.join("\n");
}

function clearHighlights() {
  highlights.clear();
  paintHighlights();
}

// Also scrolls each column to where the block starts, if the name is that of a block.
function toggleHighlight(target) {
  const name = target.dataset.name;
  if (!highlights.delete(name)) {
    highlights.set(name, HUES.find(hue => ![...highlights.values()].includes(hue)) ?? HUES[0]);
    for (const { code } of columns.filter(column => !column.code.contains(target))) {
      const label = code.querySelector(`div:not(.removed) > .label[data-name="${name}"]`);
      if (label) code.scrollTop += label.getBoundingClientRect().top - code.getBoundingClientRect().top - 40;
    }
  }
  paintHighlights();
}

document.addEventListener("click", event => {
  const target = event.target.closest("[data-name]");
  if (target) toggleHighlight(target);
});
document.addEventListener("keydown", event => event.key === "Escape" && clearHighlights());
byId("open-changed").onclick = () => columns.forEach(column => setOpen(column, !column.isIdle));
byId("fold-all").onclick = () => columns.forEach(column => setOpen(column, false));
byId("show-removed").onchange = event => document.body.classList.toggle("hides-removed", !event.target.checked);
byId("functions").onchange = event => showFunction(functions[event.target.selectedIndex]);
functions.forEach(({ name }) => byId("functions").append(element("option", "", name)));
if (functions.length > 0) showFunction(functions[0]);
else byId("summary").textContent = "No function is defined, or none has a name that -filter-print-funcs lists.";
