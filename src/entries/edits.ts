import { isDeepStrictEqual } from "node:util";
import { stringify } from "smol-toml";
import { audit } from "../../core/audit/audit.ts";
import type { Directory } from "../../core/chat/directory.ts";
import type { Actor } from "../../core/chat/roles.ts";
import { type Table, tableOf, valueAt } from "../../core/config/table.ts";
import { parseToml } from "../../core/config/toml.ts";
import type { Edit, Entries, EntryName } from "../../core/entries/entries.ts";
import {
  deleteEntry,
  FOLLOW_CONFIG,
  lockState,
  type StoredEntry,
  saveEntry,
  setState,
  storedEntries,
} from "../../core/entries/stored.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { WordedRefusal } from "../../core/util/errors.ts";
import type { RoutingConfig } from "../../ops/incidents/config.ts";
import { withoutAddresses } from "./addresses.ts";
import { editableNamed } from "./editable.ts";
import { describeProblems, type FromFiles, fileOf, type Judged, nameOf, withStored } from "./in-effect.ts";

const ID = /^[\w-]{1,64}$/;

const LONGEST_ENTRY = 65_536;

const isNamed = (name: EntryName) => (other: EntryName) => nameOf(other) === nameOf(name);

const refuse = (status: 400 | 403 | 404 | 409, code: string, english: string, chinese: string) =>
  new WordedRefusal(status, code, (t) => t(english, chinese));

export function openEntries<Config extends Table & RoutingConfig>(
  live: { files: FromFiles<Config> },
  directoryFor: (config: Config) => Directory,
): Entries {
  async function write(tx: Tx, edit: Edit, actor: Actor): Promise<void> {
    const { section, id, written } = edit;
    const version = (await lockState(tx)).revision + 1;
    const [stored, { files }] = [await storedEntries(tx), live];
    const old = stored.find(isNamed(edit));
    const before = withStored(files, stored);

    const file = fileOf(files.layers, edit);
    // A stored one that the file has replaced can still be deleted.
    if (file && (written || !old)) throw setInFile(edit, file);
    const { config } = before;
    const attempt = { actor, id, before: old?.written, after: written, config, directory: directoryFor(config) };
    const lacksRight =
      actor.role !== "admin" &&
      editableNamed(section)?.right({ ...attempt, stored: before.stored.filter(({ inEffect }) => inEffect) });
    if (lacksRight)
      throw refuse(403, "not_entitled", lacksRight, `你无权修改 ${nameOf(edit)}，请联系所属团队或管理员。`);
    checkVersion(edit, old);
    if (JSON.stringify(written ?? {}).length > LONGEST_ENTRY)
      throw refuse(
        400,
        "invalid_entry",
        `An entry holds at most ${LONGEST_ENTRY} characters of JSON. Split it.`,
        `配置项最多 ${LONGEST_ENTRY} 个字符，请拆分。`,
      );

    const made = { section, id, position: version, madeBy: actor.id, ...old };
    const fresh = written && { ...made, written, version, replacedBy: null, told: null };
    const others = stored.filter((entry) => entry !== old);
    const after = withStored(files, fresh ? [...others, fresh].sort((a, b) => a.position - b.position) : others);
    checkOutcome(edit, before.stored, after.stored);
    // Another team's policy may still name a rota that is gone, and would page by whichever took its name.
    const problemsOfOthers = ({ stored }: typeof after) =>
      stored.filter((one) => !isNamed(edit)(one)).flatMap(describeProblems);
    if (actor.role !== "admin" && problemsOfOthers(after).length < problemsOfOthers(before).length)
      throw refuse(
        403,
        "not_entitled",
        `Other entries name ${id} already, so ask an admin.`,
        `已有其他配置项引用 ${id}，请联系管理员。`,
      );

    await (fresh ? saveEntry(tx, fresh) : deleteEntry(tx, edit));
    await setState(tx, { revision: version });
    const shown = (table?: Table) => (table ? withoutAddresses(section, table) : null);
    const action = `config.${written ? (old ? "changed" : "created") : "deleted"}`;
    await audit(tx, { actor, action, details: { section, id, before: shown(old?.written), after: shown(written) } });
    tx.publish({ type: "nudge", job: FOLLOW_CONFIG });
  }

  return {
    write,
    async directory(tx) {
      await lockState(tx);
      return directoryFor(withStored(live.files, await storedEntries(tx)).config);
    },
    async read(tx, { section, id }) {
      await lockState(tx);
      const file = fileOf(live.files.layers, { section, id });
      if (file) return { section, id, file, written: tableOf(valueAt(live.files.written, [section, id])) };
      return (await storedEntries(tx)).find((entry) => isNamed({ section, id })(entry) && !entry.replacedBy);
    },
  };
}

const setInFile = ({ section, id }: EntryName, file: string) =>
  refuse(
    409,
    "set_in_config",
    `[${section}.${id}] is from ${file}, so it is read-only here. Change it there, and run: dutyroom config reload`,
    `[${section}.${id}] 来自 ${file}，在这里只读。请修改该文件，然后运行：dutyroom config reload`,
  );

function checkVersion(edit: Edit, old: StoredEntry | undefined): void {
  const [name, { basedOn, written }] = [nameOf(edit), edit];
  if (!old && (!written || basedOn))
    throw refuse(
      404,
      "no_such_entry",
      `There is no ${name}. It may have been deleted.`,
      `${name} 不存在，可能已被删除。`,
    );
  if (!old || basedOn === undefined || basedOn === old.version) return;
  const cause = basedOn === 0 ? `${name} exists, and no version was sent.` : `${name} has changed since it was read.`;
  const remedy = "Read it again, make your change to that, and send it with the version that you read.";
  throw refuse(409, "stale_version", `${cause} ${remedy}`, `${name} 已被修改，请重新读取后再改。`);
}

/** The edited entry must be wholly in effect, and no other less so than before. */
function checkOutcome(edit: Edit, before: Judged[], after: Judged[]): void {
  const invalid = (lines: string[]) => refuse(400, "invalid_entry", lines.join("\n"), `配置无效：${lines.join("\n")}`);
  if (edit.written && (!ID.test(edit.id) || edit.id in Object.prototype))
    throw invalid(["Choose another id, of at most 64 letters, digits, _ and -."]);
  const known = new Set(before.flatMap(describeProblems));
  const isNew = (line: string) => !known.has(line);
  // A chat command changes one key, and must not be held up by a fault in another.
  const isChecked = (line: string) => edit.basedOn !== undefined || isNew(line);
  const own = after.filter(isNamed(edit)).flatMap(describeProblems).filter(isChecked);
  if (own.length > 0) throw invalid(own);
  if (edit.written && !survivesToml(edit.written))
    throw invalid([`${nameOf(edit)}: has a value that TOML cannot hold, such as null. Leave the key out.`]);

  const broken = after.flatMap(describeProblems).filter(isNew).join("\n");
  if (broken)
    throw refuse(409, "in_use", `Other entries would break. Change them first:\n${broken}`, `请先修改：\n${broken}`);
}

/** So that every export loads again. */
function survivesToml(written: Table): boolean {
  try {
    const plain = (value: unknown) => JSON.parse(JSON.stringify(value));
    return isDeepStrictEqual(plain(parseToml(Buffer.from(stringify(written)).toString(), "")), plain(written));
  } catch {
    return false;
  }
}
