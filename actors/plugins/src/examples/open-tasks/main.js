/** @typedef {{ path: string, text: string, due?: string }} Task */

const TASKS_MAX = 300;
const TEXT_MAX = 200;
const TASK = /^[\s>]*(?:[-*+]|\d+[.)])\s+\[ \]\s+\S/;
const FENCE = /^[\s>]*(`{3,}|~{3,})([^`]*)$/;
const DUE = /(?:\bdue:*|📅)\s*(\d{4}-\d{2}-\d{2})/iu;
const DATE = /-\d\d-/;

/** @returns {string} */
export function panel() {
  return report((path) => `[[${path.replace(/\.md$/, "")}]]`);
}

/** @param {string} input @returns {string} */
export function list(input) {
  return `${input}\n\n${report((path) => path)}`.trim();
}

/** @param {(path: string) => string} name @returns {string} */
function report(name) {
  const { count, shown } = gather();
  if (count === 0) return "No open tasks. Write `- [ ] something` in any note.";

  const lines = [`${count} open ${count === 1 ? "task" : "tasks"}`];
  for (const [group, members] of Map.groupBy(shown, (task) => (task.due ? "" : task.path))) {
    lines.push("", `### ${group ? name(group) : "Due"}`, "");
    for (const task of members) lines.push(`- [ ] ${task.text}${group ? "" : ` (${name(task.path)})`}`);
  }
  if (shown.length < count) lines.push("", `And ${count - shown.length} more.`);
  return lines.join("\n");
}

/** Counts every task, but keeps only those that can be shown. @returns {{ count: number, shown: Task[] }} */
function gather() {
  const now = today();
  const earliest = (tasks) => tasks.sort((a, b) => a.due.localeCompare(b.due)).slice(0, TASKS_MAX);
  const others = [];
  let [count, overdue] = [0, []];
  for (const { path, lines } of daybook.notes.find(["[ ]", "```", "~~~"])) {
    const tasks = tasksAmong(lines);
    count += tasks.length;
    // Once the page is full only a date can matter, and most notes have none.
    if (others.length === TASKS_MAX && !DATE.test(tasks.join())) continue;
    for (const line of tasks) {
      const due = DUE.exec(line)?.[1];
      if (due <= now) overdue.push({ path, text: textOf(line), due });
      else if (others.length < TASKS_MAX) others.push({ path, text: textOf(line) });
    }
    if (overdue.length > 10 * TASKS_MAX) overdue = earliest(overdue);
  }
  return { count, shown: [...earliest(overdue), ...others].slice(0, TASKS_MAX) };
}

/** Leaves out code, and brackets in a sentence. @param {string[]} lines @returns {string[]} */
function tasksAmong(lines) {
  let fence = "";
  return lines.filter((line) => {
    if (TASK.test(line)) return !fence;
    const [, marks, language] = FENCE.exec(line) ?? [];
    if (marks && !fence) fence = marks;
    else if (marks?.startsWith(fence) && !language.trim()) fence = "";
    return false;
  });
}

/** @param {string} line @returns {string} */
function textOf(line) {
  const text = line.slice(line.indexOf("[ ]") + 3).trim();
  return text.length > TEXT_MAX ? `${text.slice(0, TEXT_MAX)}…` : text;
}

/** The local date, as YYYY-MM-DD. @returns {string} */
function today() {
  const now = new Date();
  return new Date(now - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}
