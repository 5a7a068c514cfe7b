// The page's single tooltip, which shows glossary definitions and chart values.
"use strict";

// The text in these elements is not scanned for glossary terms.
const NON_PROSE_SELECTOR = "table, pre, script, noscript, svg, abbr, h1, h2, h3, dt";

// Creates a `tagName` element with `properties`, appends it to `parent`, and returns it.
function appendElement(parent, tagName, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tagName), properties));
}

const tooltip = appendElement(document.body, "div", { id: "tooltip", hidden: true, role: "status" });

// Shows `children` above the viewport position (`x`, `y`), or below it if they do not fit above.
function showTooltip(children, x, y) {
  tooltip.replaceChildren(...children);
  tooltip.hidden = false;
  tooltip.style.left = "0"; // The previous position could constrain the width that is measured below.
  const topIfAbove = y - tooltip.offsetHeight - 14;
  const top = topIfAbove > 0 ? topIfAbove : Math.min(y + 24, innerHeight - tooltip.offsetHeight);
  const maxLeft = document.documentElement.clientWidth - tooltip.offsetWidth - 4;
  tooltip.style.top = `${Math.max(0, top)}px`;
  tooltip.style.left = `${Math.max(4, Math.min(x + 12, maxLeft))}px`;
}

function hideTooltip() {
  tooltip.hidden = true;
}

// Calls `updateTooltip` when `element` is hovered or tapped, and hides the tooltip when the pointer leaves.
function addTooltipListeners(element, updateTooltip) {
  element.addEventListener("pointermove", updateTooltip);
  element.addEventListener("click", updateTooltip);
  element.addEventListener("pointerleave", (event) => {
    // Every touch ends with pointerleave, so only the next tap or scroll event hides a touch tooltip.
    if (event.pointerType !== "touch") hideTooltip();
  });
}

function filterProseNode(node) {
  if (node.nodeType === Node.TEXT_NODE) return NodeFilter.FILTER_ACCEPT;
  return node.matches(NON_PROSE_SELECTOR) ? NodeFilter.FILTER_REJECT : NodeFilter.FILTER_SKIP;
}

// Splits the first match of `pattern` in the prose of `root` into a separate text node, and returns
// that node. Returns null if there is no match.
function splitTextAtFirstMatch(root, pattern) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT, filterProseNode);
  while (walker.nextNode()) {
    const match = pattern.exec(walker.currentNode.data);
    if (!match) continue;
    const matchNode = walker.currentNode.splitText(match.index);
    matchNode.splitText(match[0].length);
    return matchNode;
  }
  return null;
}

// Wraps `textNode` in a focusable <abbr> element whose tooltip is `definition`.
function attachDefinitionTooltip(textNode, definition) {
  const abbreviation = Object.assign(document.createElement("abbr"), { tabIndex: 0 });
  textNode.replaceWith(abbreviation);
  abbreviation.append(textNode);
  const showDefinition = () => {
    const bounds = abbreviation.getBoundingClientRect();
    showTooltip([definition], bounds.left, bounds.top + 8);
  };
  addTooltipListeners(abbreviation, showDefinition);
  abbreviation.addEventListener("focus", showDefinition);
  abbreviation.addEventListener("blur", hideTooltip);
}

// Attaches a definition to the first occurrence of each glossary term in each section.
function annotateGlossaryTerms() {
  const sections = document.querySelectorAll("header, section:not(#words)");
  for (const entry of document.querySelectorAll("[data-pattern]")) {
    const pattern = new RegExp(entry.dataset.pattern, "i");
    const [term, definition] = entry.children;
    for (const section of sections) {
      const textNode = splitTextAtFirstMatch(section, pattern);
      if (textNode) attachDefinitionTooltip(textNode, `${term.textContent}: ${definition.textContent}`);
    }
  }
}

annotateGlossaryTerms();
addEventListener("pointerdown", hideTooltip);
addEventListener("scroll", hideTooltip);
