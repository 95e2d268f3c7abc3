import { COMMAND_SLASH } from "./command-names.ts";
import type { MessageKind } from "./message.ts";

/** No model writes in these, so a command's name that `literal` has not marked is a command. */
const OUR_WORDS_ONLY: (MessageKind | undefined)[] = ["notice", "approval", "alert", "recovery"];

/** A fenced block, a quoted line or a code span. */
const VERBATIM =
  /^ {0,3}(`{3,}|~{3,})[^\n]*\n[\s\S]*?(?:^ {0,3}\1|$(?![\s\S]))|^ {0,3}>.*$|(?<![\\`])(`+)[^`\n].*?\2/gm;
/** Code that is one command and nothing else, up to its slash. */
const CODE_BEFORE_COMMAND = /^\s*(?:`+ ?|(?:```+|~~~+)\w*\n)(?:#\d+ )?$/;
const ONE_LINE_OF_CODE = /^.*(?:\n.*\n.*)?$/;

/** Names that are as often a path of a server or a file system. */
const ALSO_A_PATH = /^(?:status|help|run|memory|model|cost|link|plugins?|schedule|stop|board|answer|note|plan|.*:.*)$/;
const PATH_BEFORE =
  /(?:\b(?:GET|HEAD|POST|PUT|PATCH|DELETE|curl|path|endpoint|route|mount|on|at|in|of|under|from)|路径|接口|目录|挂载点|访问|请求)[\s:：=*"'`]*$/;
const PATH_AFTER =
  /^\w[\s*"'`]*(?:\b(?:endpoint|route|path|page|handler|directory|folder|mount|returns?|returned|is|was|has)\b|接口|路径|目录|分区|返回)/;
const ADVICE_BEFORE = /(?:\b(?:send|type|use|try|run|reply|enter|with|or)|发送|输入|用|执行|回复|或)[\s:：*"'`]*$/i;
const ADVICE_AFTER =
  /^\/(?:run [a-z]+_\w+|plan off\b|\S+ #\d|\S+ (?:lists|shows|cancels|ends)\b|\S+ ?可?(?:查看|取消))/;
const CONTEXT_LENGTH = 40;

/** A model writes both "send /status" and "GET /status", so only the words around it tell which is meant. */
function readsAsCommand(name: string, text: string, at: number): boolean {
  const [before, after] = [text.slice(Math.max(0, at - CONTEXT_LENGTH), at), text.slice(at, at + CONTEXT_LENGTH)];
  if (PATH_BEFORE.test(before) || PATH_AFTER.test(after.slice(name.length))) return false;
  return !ALSO_A_PATH.test(name) || ADVICE_BEFORE.test(before) || ADVICE_AFTER.test(after);
}

/**
 * Markdown with its commands as they are typed on a platform. Paths, addresses, quotes, code that is more than a
 * command, and whatever went through `literal` stay as they are.
 */
export function withCommandMark(text: string, mark: string, kind: MessageKind | undefined): string {
  const verbatim = text.matchAll(VERBATIM);
  let stretch: RegExpExecArray | undefined;
  return text.replace(COMMAND_SLASH, (written, isQuoted: string, name: string, at: number) => {
    stretch ??= verbatim.next().value;
    while (stretch && stretch.index + stretch[0].length <= at) stretch = verbatim.next().value;
    const code = stretch && stretch.index <= at ? stretch : undefined;
    // Outside code the backslash has done its work, and a reader of the source should not meet it.
    if (isQuoted) return code?.[1] || code?.[2] ? written : "/";
    if (code && !(CODE_BEFORE_COMMAND.test(text.slice(code.index, at)) && ONE_LINE_OF_CODE.test(code[0])))
      return written;
    // We fence only what others wrote, such as a tool's output.
    if (OUR_WORDS_ONLY.includes(kind)) return code?.[1] ? written : mark;
    return readsAsCommand(name, text, at) ? mark : written;
  });
}

/** Markdown for those who read its source, without the backslashes that only `withCommandMark` needs. */
export const withPlainSlashes = (text: string): string =>
  text.includes("\\/") ? withCommandMark(text, "/", "notice") : text;
