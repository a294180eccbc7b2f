// Builds the globals that a plugin sees. Nothing here is trusted: every request is checked again outside.
/** @param {(request: string) => string} native */
(native) => {
  /** @type {(name: string, fields: Record<string, unknown>) => any} */
  const ask = (name, fields) => {
    for (const [field, value] of Object.entries(fields)) {
      if (typeof value !== "string") {
        throw new TypeError(`${name}: \`${field}\` must be a string, not ${value === null ? "null" : typeof value}`);
      }
      fields[field] = value.toWellFormed();
    }
    return JSON.parse(native(JSON.stringify({ [name]: fields })));
  };

  /** @type {(texts: string, folder: string) => Generator<{ path: string, lines: string[] }>} */
  function* pages(texts, folder) {
    let page = ask("find", { texts, folder, after: "" });
    for (; page.length > 0; page = ask("find", { texts, folder, after: page.at(-1).path })) yield* page;
  }

  /** @type {(texts: unknown, folder?: string) => ReturnType<typeof pages>} */
  const find = (texts, folder = "") => {
    const all = [texts].flat();
    if (!all.every((text) => typeof text === "string" && !text.includes("\n"))) {
      throw new TypeError("find: give a string or an array of strings, each of one line");
    }
    return pages(all.join("\n"), folder);
  };

  /** @type {(value: unknown) => string} */
  const show = (value) => {
    try {
      return typeof value === "object" && !(value instanceof Error) ? JSON.stringify(value) : String(value);
    } catch {
      return String(value);
    }
  };

  /** @type {(...values: unknown[]) => void} */
  const log = (...values) => void ask("log", { line: values.map(show).join(" ") });

  globalThis.console = { log, info: log, warn: log, error: log, debug: log };
  globalThis.daybook = {
    notes: {
      list: (folder = "") => ask("list", { folder }),
      search: (query) => ask("search", { query }),
      find,
      read: (path) => ask("read", { path }),
      write: (path, text) => void ask("write", { path, text }),
    },
    openNote() {
      const note = ask("openNote", {});
      if (note === null) return null;
      const { path, before, selected, after } = note;
      const selection = { text: selected, start: before.length, end: before.length + selected.length };
      return { path, text: before + selected + after, selection };
    },
    fetch: (url) => ask("fetch", { url }),
  };
};
