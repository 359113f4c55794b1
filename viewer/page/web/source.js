import { card, element, facts, faint } from "./dom.js";
import { plain } from "./format.js";
import { page } from "./state.js";

const LONGEST_COLOURED = 200000;
const LINES_AROUND = 6;
const KEYWORDS =
  "(?:__)?(?:kernel|global|local|constant|private|read_only|write_only|read_write)|const|restrict|volatile|" +
  "if|else|for|while|do|switch|case|default|break|continue|return|struct|union|enum|typedef|static|inline|" +
  "void|bool|size_t|unsigned|sampler_t|image\\w+_t|(?:u?(?:char|short|int|long)|half|float|double)\\d*";
const TOKENS = new RegExp(
  `(//.*|/\\*[^]*?(?:\\*/|$))|("[^"\\n]*"|\\b\\d[\\w.]*)|(#[ \\t]*[a-z]+|\\b(?:${KEYWORDS})\\b)|\\w+`,
  "g"
);

/** @typedef {{name: string, line?: number}} Definition a kernel, with its line if its source was parsed */

/**
 * Where a kernel's definition has its name, or the start of that line if a macro hides the name. With no line
 * it is found only if the text has one definition, since an #if may choose among several.
 * @param {string} text
 * @param {Definition} definition
 */
function placeOfName(text, { name, line }) {
  const word = name.replace(/\W/g, "");
  if (!line) {
    const found = [...text.matchAll(new RegExp(`(void\\s+)${word}\\b`, "g"))];
    return found.length === 1 ? Number(found[0].index) + found[0][1].length : -1;
  }
  const lines = text.split("\n");
  const start = lines.slice(0, line - 1).reduce((length, each) => length + each.length + 1, 0);
  const own = lines[line - 1] || "";
  const at = own.search(new RegExp(`\\b${word}\\b`));
  return start + (at < 0 ? own.search(/\w/) : at);
}

/**
 * @param {string} text
 * @param {Definition} [definition] whose name is marked
 */
function coloured(text, definition) {
  const code = element("code");
  const marked = definition ? placeOfName(text, definition) : -1;
  let at = 0;
  for (const token of text.slice(0, Math.max(LONGEST_COLOURED, marked + 1000)).matchAll(TOKENS)) {
    const className = token[1] ? "comment" : token[2] ? "literal" : token[3] ? "keyword" : "";
    if (!className && token.index !== marked) continue;
    code.append(text.slice(at, token.index), element(className ? "span" : "mark", className, token[0]));
    at = Number(token.index) + token[0].length;
  }
  code.append(text.slice(at));
  return code;
}

/**
 * A source file with line numbers, scrolled to the kernel.
 * @param {number | undefined} note
 * @param {Definition} [definition]
 */
function listing(note, definition) {
  if (!note) return faint("The page has no room for this source: use cltape export --format sources.");
  const text = plain(page.notes[note]).replace(/\n$/, "");
  const numbers = text.split("\n").map((_, i) => i + 1);
  const gutter = element("code", "faint", numbers.join("\n"));
  const made = element("pre", "source", gutter, coloured(text, definition));
  const mark = made.querySelector("mark");
  if (mark) requestAnimationFrame(() => (made.scrollTop = mark.offsetTop - 44));
  return made;
}

/**
 * The lines around one of a kernel, which is marked. Where the page lacks that text, or the command
 * edited it, only the line.
 * @param {import("./state.js").Trace} trace
 * @param {import("./types.js").SourcePlace} place
 */
export function sourceAtLine(trace, { source_file: name, source_line: line, source_text: text }) {
  if (!line) return null;
  const [, program, number = 0] = /^program(\d+)(?:_(\d+))?/.exec(plain(name)) || [];
  const file = trace.data.sources.filter((each) => each.program === Number(program))[Number(number)];
  const lines = file && file.text ? plain(page.notes[file.text]).split("\n") : [];
  const isThere = line <= lines.length && lines[line - 1].trim().startsWith(plain(text).trim());
  const first = isThere ? Math.max(1, line - LINES_AROUND) : line;
  const shown = isThere ? lines.slice(first - 1, line + LINES_AROUND) : [plain(text)];
  const code = shown.map((each, i) => element(first + i === line ? "mark" : "span", "", `${each}\n`));
  const numbers = element("code", "faint", shown.map((_, i) => first + i).join("\n"));
  const excerpt = element("pre", "source", numbers, element("code", "", ...code));
  return element("div", "", faint(plain(name)), excerpt);
}

/**
 * A section whose contents are made when it is first opened.
 * @param {string} title
 * @param {() => HTMLElement} contents
 */
function folded(title, contents) {
  const made = element("details", "", element("summary", "", title));
  made.addEventListener("toggle", () => made.append(contents()), { once: true });
  return made;
}

/**
 * The files of a build, with the one that defines the kernel open. A linked kernel's are those of the
 * program that was compiled.
 * @param {import("./state.js").Trace} trace
 * @param {number} id
 * @param {string} [kernel]
 */
function sourceCard(trace, id, kernel) {
  const parsed = trace.data.kernels.rows.find((row) => row.name === kernel && row.program === id);
  const own = parsed && /^program(\d+)\.cl$/.exec(plain(parsed.file));
  const files = trace.data.sources.filter((file) => file.program === (own ? Number(own[1]) : id));
  const included = parsed && !own ? parsed.file : undefined;
  const definition = kernel ? parsed || { name: kernel } : undefined;
  const listings = files.map(({ path, text }) =>
    path === included
      ? element("div", "", path && faint(plain(path)), listing(text, definition))
      : folded(plain(path || "The program's own text"), () => listing(text))
  );
  const title = `Source of program ${plain(own ? own[1] : id)}`;
  return card(title, ...listings, !files.length && faint("The page has no source for it."));
}

/**
 * The source, options and log of a build.
 * @param {import("./state.js").Trace} trace
 * @param {number | undefined} id
 * @param {string} [kernel]
 */
export function programCards(trace, id, kernel) {
  const program = trace.data.programs.rows.find((row) => row.id === id);
  if (!program) return [];
  const log = plain(program.log).trim();
  return [
    sourceCard(trace, program.id, kernel),
    card(
      "Build",
      facts([
        ["options", element("code", "", plain(program.options) || "none")],
        ["status", plain(program.status)],
      ]),
      log ? element("pre", "log", log) : faint("The build log is empty.")
    ),
  ];
}
