// The subject picker, which filters every chart and table. Dispatches "subjectschange" on the window.
"use strict";

// The JSON from bench/report/output/chart_data.c for each figure, plus the element to draw it in.
const figures = [...document.querySelectorAll("figure > script")].map((script) => ({
  ...JSON.parse(script.textContent),
  container: script.insertAdjacentElement("afterend", document.createElement("div")),
}));
const selectedSubjects = new Set();

// Returns whether a row or line that represents `subjects` is visible. An empty selection matches
// everything, and an empty `subjects` matches every selection.
function matchesSubjectSelection(subjects) {
  return !selectedSubjects.size || !subjects.length || subjects.some((subject) => selectedSubjects.has(subject));
}

// Returns the distinct subjects of the table `rows` and of all figures, in natural sort order.
function collectSubjects(rows) {
  const tableSubjects = rows.map((row) => row.dataset.subject);
  const chartSubjects = figures.flatMap((figure) => figure.lines).flatMap((line) => line.subjects);
  return [...new Set([...tableSubjects, ...chartSubjects])].sort(naturalCollator.compare);
}

// Appends a checkbox that adds `subject` to the selection or removes it, then calls `applySelection`.
function appendSubjectCheckbox(parent, subject, applySelection) {
  const label = appendElement(parent, "label");
  const checkbox = appendElement(label, "input", { type: "checkbox", autocomplete: "off" });
  label.append(subject);
  checkbox.addEventListener("change", () => {
    if (checkbox.checked) selectedSubjects.add(subject);
    else selectedSubjects.delete(subject);
    applySelection();
  });
}

// Adds the picker to the navigation bar, unless the page has fewer than two subjects.
function createSubjectPicker() {
  const rows = [...document.querySelectorAll("tr[data-subject]")];
  const subjects = collectSubjects(rows);
  if (subjects.length < 2) return;

  const picker = appendElement(document.querySelector("nav"), "details", { id: "picker" });
  const summary = appendElement(picker, "summary");
  const dropdown = appendElement(picker, "div");
  const resetButton = appendElement(dropdown, "button", { textContent: "Show all" });
  const applySelection = () => {
    summary.textContent = selectedSubjects.size ? `${selectedSubjects.size} of ${subjects.length} subjects` : "Pick subjects";
    resetButton.disabled = !selectedSubjects.size;
    for (const row of rows) row.hidden = !matchesSubjectSelection([row.dataset.subject]);
    dispatchEvent(new Event("subjectschange"));
  };
  for (const subject of subjects) appendSubjectCheckbox(dropdown, subject, applySelection);
  appendElement(dropdown, "p", { textContent: "Charts and tables follow this choice. Sentences and titles stay those of the whole run." });
  resetButton.addEventListener("click", () => {
    for (const checkbox of dropdown.querySelectorAll("input")) checkbox.checked = false;
    selectedSubjects.clear();
    applySelection();
  });
  addEventListener("pointerdown", (event) => {
    if (!picker.contains(event.target)) picker.open = false;
  });
  applySelection();
}

createSubjectPicker();
