import { existsSync } from "node:fs";
import { stringify } from "smol-toml";
import { replaceFile, setAside } from "../../core/audit/files.ts";
import { describeError, UsageError } from "../../core/util/errors.ts";
import type { Interview } from "./interview.ts";
import { interviewForConfig } from "./questions.ts";

interface Destination {
  file: string;
  /** Replaces a file that is there, and keeps it under another name. */
  force?: boolean;
  /** How to run a command with this config, such as `dutyroom serve --config FILE`. */
  commandLine(command: string): string;
}

/** Asks, writes the file for its owner's eyes only, and returns what to do next. */
export async function writeConfig(interview: Interview, { file, force, commandLine }: Destination): Promise<string> {
  if (existsSync(file) && !force) {
    throw new UsageError(`${file} exists. Edit it, name another with --config, or add --force to start afresh.`);
  }
  const { sections, steps } = await interviewForConfig(interview);
  const { t } = interview;
  const toml = stringify({ server: { host: "127.0.0.1", port: 8787 }, ...sections });
  const note = t("docs/config-reference.md lists every key.", "各配置项见 docs/config-reference.md。");
  let earlier: string | undefined;
  try {
    earlier = await setAside(file);
    await replaceFile(file, `# ${note}\n\n${toml.trimEnd()}\n`);
  } catch (error) {
    throw new UsageError(`Cannot write ${file} (${describeError(error)}). Name another with --config.`);
  }

  const named = [...toml.matchAll(/^\w+_env = "(\w+)"$/gm)].flatMap(([, name]) => name ?? []);
  const exports = named.flatMap((name) => (process.env[name] ? [] : `\n  export ${name}=...`)).join("");
  const next = [
    ...steps,
    ...(exports ? [t(`Put the secrets in the environment:${exports}`, `把密钥放入环境变量：${exports}`)] : []),
    t(`Check it all: ${commandLine("doctor")}`, `全面检查：${commandLine("doctor")}`),
    t(`Start: ${commandLine("serve")}`, `启动：${commandLine("serve")}`),
  ];
  return [
    t(`Wrote ${file}.`, `已写入 ${file}。`),
    ...(earlier ? [t(`The earlier one is now ${earlier}.`, `原文件已改名为 ${earlier}。`)] : []),
    "",
    ...next.map((step, at) => `${at + 1}. ${step.replaceAll("\n", "\n   ")}`),
  ].join("\n");
}
