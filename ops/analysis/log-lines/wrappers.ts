import { fieldsOf } from "./fields.ts";
import { BY_SYSLOG_SEVERITY, type Level, levelNamed } from "./level.ts";
import { withoutColours } from "./text.ts";

/** A line as its program wrote it, and what a runtime or a collector said around it. */
export interface Unwrapped {
  line: string;
  /** Tells apart the writers whose lines are mixed in one log. */
  stream: string;
  time?: string;
  level?: Level;
  /** syslog's host and program, which people search by. */
  sender?: string;
  /** The line goes on in the stream's next. */
  isPartial?: boolean;
}

const RFC_3339 = "\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d(?:\\.\\d+)?(?:Z|[+-]\\d\\d:?\\d\\d)";
const SYSLOG_TIME = `[A-Z][a-z]{2} [ \\d]\\d \\d\\d:\\d\\d:\\d\\d(?:\\.\\d+)?|${RFC_3339}`;
/** "connection refused: " looks like a host and a program, so few programs are believed without their process id. */
const PROGRAM = [
  "(?:[\\w.-]+ )?[\\w./@()-]+\\[\\d+\\]|[\\w.-]+ (?:kernel|sudo)",
  "(?<= \\d\\d:\\d\\d:\\d\\d )[\\w.-]+ [\\w./@-]+",
  '[\\w.-]+ [\\w./@-]+(?=: (?:\\{"(?:level|time)"|[IWEF]\\d{4} \\d))',
].join("|");
const PRIORITY = "<(?<priority>\\d{1,3})>";
/** After a program's own time these are its level, not a host. */
const NO_HOST = "(?![A-Z]{3,8} |(?:debug|info|notice|warn|warning|error|fatal) )";

const PREFIXES = [
  // containerd and CRI-O.
  `(?<time>${RFC_3339}) (?<stream>stdout|stderr) (?<part>[FP])(?::\\S+)?(?: |$)`,
  // `kubectl logs --prefix`.
  "\\[(?<stream>pod/[^\\]\\s]+)\\] ",
  // Compose and Swarm.
  "(?<stream>[a-z][\\w.@-]*) +\\|(?: |$)",
  // syslog in both its formats, `journalctl`, and what systemd's services write.
  `(?:${PRIORITY})?(?<sender>(?<time>${SYSLOG_TIME}) ${NO_HOST}(?<stream>${PROGRAM}):(?: |$))`,
  `${PRIORITY}1 (?<sender>(?<time>${RFC_3339}) (?<stream>\\S+ \\S+ \\S+) \\S+ (?:-|(?:\\[(?:[^\\]\\\\]|\\\\.)*\\])+)(?: |$))`,
  PRIORITY,
  // `--timestamps` gives nanoseconds. A shorter time is the program's own, unless what follows shows otherwise.
  `(?<time>${RFC_3339})(?:(?<=\\.\\d{7,9}(?:Z|[+-]\\d\\d:\\d\\d))(?: |$)| (?=\\t|\\{"|Caused by: |\\[?\\d{4}[-/]\\d\\d[-/]\\d\\d[T ]\\d|[IWEF]\\d{4} \\d))`,
].map((prefix) => new RegExp(`^${prefix}`));

/** As when a collector's container prints another's lines. */
const MOST_LAYERS = 4;

export function unwrap(written: string): Unwrapped {
  // A file that logrotate truncates under its writer begins with as many NULs as it had bytes.
  let whole: Unwrapped = { line: written.startsWith("\0") ? written.replace(/^\0+/, "") : written, stream: "" };
  for (let layers = 0; layers < MOST_LAYERS; layers++) {
    const inner = whole.line.startsWith("{") ? fromJson(whole.line) : afterPrefix(whole.line);
    if (!inner) break;
    whole = {
      line: inner.line,
      stream: `${whole.stream} ${inner.stream}`,
      time: whole.time ?? inner.time,
      level: inner.level ?? whole.level,
      sender: whole.sender ?? inner.sender,
      isPartial: whole.isPartial || inner.isPartial,
    };
  }
  return whole;
}

function afterPrefix(written: string): Unwrapped | undefined {
  // Compose colours its prefix.
  const line = written.startsWith("\u001b") ? withoutColours(written) : written;
  for (const prefix of PREFIXES) {
    const match = prefix.exec(line);
    if (!match?.groups) continue;
    const { time, stream = "", part, priority, sender } = match.groups;
    if (levelNamed(stream)) return undefined;
    const level = levelOfPriority(priority);
    return { line: line.slice(match[0].length), stream, time, level, sender, isPartial: part === "P" };
  }
}

/** Whatever a service prints has the priority "info", so only a graver one says anything. */
function levelOfPriority(priority: unknown): Level | undefined {
  const severity = Number(priority) % 8;
  return severity <= 4 ? BY_SYSLOG_SEVERITY[severity] : undefined;
}

/** Docker's json-file, the like from Fluent Bit, and `journalctl -o json`. */
function fromJson(written: string): Unwrapped | undefined {
  const fields = /"(?:log|MESSAGE)"\s*:\s*"/.test(written) ? fieldsOf(written) : undefined;
  if (!fields) return undefined;
  const { log, stream, time, logtag = fields._p, MESSAGE: message, __REALTIME_TIMESTAMP: micros } = fields;
  if (typeof log === "string" && (stream === "stdout" || stream === "stderr") && typeof time === "string") {
    const isDockers = Object.keys(fields).every((key) => ["log", "stream", "time", "attrs"].includes(key));
    const isPartial = logtag === "P" || (isDockers && written.startsWith('{"log"') && !log.endsWith("\n"));
    const writer = JSON.stringify([stream, fields.kubernetes]);
    return { line: log.replace(/\r?\n$/, ""), stream: writer, time, isPartial };
  }
  if (typeof message !== "string" || typeof micros !== "string") return undefined;
  return {
    line: message,
    stream: JSON.stringify([fields.CONTAINER_ID, fields._PID]),
    time: micros,
    // Docker gives all of stderr the priority "error".
    level: fields.CONTAINER_ID ? undefined : levelOfPriority(fields.PRIORITY),
    isPartial: fields.CONTAINER_PARTIAL_MESSAGE === "true",
  };
}

/** A line that never ends is given out at this length. */
const LONGEST_LINE = 2 ** 20;

/** Puts together the lines that a runtime has cut in pieces, with what the caller knows of each piece. */
export class WholeLines<Piece> {
  readonly #begun = new Map<string, [Unwrapped, Piece[]]>();
  readonly #emit: (line: Unwrapped, pieces: Piece[]) => void;

  constructor(emit: (line: Unwrapped, pieces: Piece[]) => void) {
    this.#emit = emit;
  }

  /** `stream` is the writer as far as a store tells. */
  add(written: string, piece: Piece, stream = ""): void {
    const next = unwrap(written);
    next.stream = stream + next.stream;
    const [whole, pieces] = this.#begun.get(next.stream) ?? [next, []];
    if (whole !== next) whole.line += next.line;
    pieces.push(piece);
    if (next.isPartial && whole.line.length < LONGEST_LINE) return void this.#begun.set(next.stream, [whole, pieces]);
    this.#begun.delete(next.stream);
    this.#emit(whole, pieces);
  }

  finish(): void {
    for (const [whole, pieces] of this.#begun.values()) this.#emit(whole, pieces);
    this.#begun.clear();
  }
}
