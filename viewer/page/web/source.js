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

/**
 * @param {string} text
 * @param {string | undefined} kernel the name to mark
 */
function coloured(text, kernel) {
  const code = element("code");
  let at = 0;
  for (const token of text.slice(0, LONGEST_COLOURED).matchAll(TOKENS)) {
    const className = token[1] ? "comment" : token[2] ? "literal" : token[3] ? "keyword" : "";
    if (!className && token[0] !== kernel) continue;
    code.append(text.slice(at, token.index), element(className ? "span" : "mark", className, token[0]));
    at = Number(token.index) + token[0].length;
  }
  code.append(text.slice(at));
  return code;
}

/**
 * A source file with line numbers, scrolled to the kernel.
 * @param {number | undefined} note
 * @param {string} [kernel]
 */
function listing(note, kernel) {
  if (!note) return faint("The page has no room for this source: use cltape export --format sources.");
  const text = plain(page.notes[note]).replace(/\n$/, "");
  const numbers = text.split("\n").map((_, i) => i + 1);
  const made = element("pre", "source", element("code", "faint", numbers.join("\n")), coloured(text, kernel));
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
 * The source, options and log of a build.
 * @param {import("./state.js").Trace} trace
 * @param {number | undefined} id
 * @param {string} [kernel]
 */
export function programCards(trace, id, kernel) {
  const program = trace.data.programs.rows.find((row) => row.id === id);
  if (!program) return [];
  const files = trace.data.sources.filter((file) => file.program === id);
  const listings = files.map(({ path, text }) =>
    path === undefined ? listing(text, kernel) : folded(plain(path), () => listing(text, kernel))
  );
  const log = plain(program.log).trim();
  return [
    card(
      `Source of program ${plain(id)}`,
      ...listings,
      !files.length && faint("The page has no source for it.")
    ),
    card(
      "Build",
      facts([
        ["options", element("code", "", plain(program.options) || "none")],
        ["status", plain(program.status)],
      ]),
      log ? element("pre", "", log) : faint("The build log is empty.")
    ),
  ];
}
