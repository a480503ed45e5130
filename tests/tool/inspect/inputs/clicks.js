const all = selector => [...document.querySelectorAll(selector)];
const column = name => all("section").find(section => section.querySelector(".name").textContent === name);
const isMarked = node => getComputedStyle(node).getPropertyValue("--mark") !== "";
const marked = selector => [...new Set(all(selector).filter(isMarked).map(node => node.textContent))].sort().join(" ");
const click = (pass, text) => [...column(pass).querySelectorAll(".code span")].find(it => it.textContent === text).click();
const isOpen = name => column(name).querySelector(".code").checkVisibility();

say(`open: verify ${isOpen("verify")}, greedy ${isOpen("greedy")}`);
column("verify").querySelector("button").click();
say(`opened: ${isOpen("verify")}, ${column("verify").querySelector(".code div").textContent}`);
say(`heading: ${[...column("greedy").querySelectorAll("button span")].map(span => span.textContent).join(" ")}`);
say(`changes: ${[".added", ".removed"].map(mark => column("greedy").querySelector(mark) !== null)}`);

click("input", "%probe");
say(`block: ${marked(".code span")}; in the graph: ${marked("svg g")}`);
say(`graph: ${all("svg g").length} blocks, ${all("svg .edge").length} edges, ${all("svg .back").length} back`);
document.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape" }));
click("greedy", "$rdi");
say(`register: ${marked(".code span")}, in several columns: ${all("section").filter(it => [...it.querySelectorAll("span")].some(isMarked)).length > 3}`);

byId("functions").selectedIndex = 1;
byId("functions").dispatchEvent(new Event("change"));
say(`elements from names: ${all("img, b").length}; name as text: ${column("input").textContent.includes("<img src=x>")}`);
