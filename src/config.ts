import { homedir } from "node:os";
import { z } from "zod";
import { profilesFromEnv } from "../agents/models/profiles.ts";
import { agentNames } from "../agents/roster/members.ts";
import { type NotifierSettings, notifierSchema, traitsOf } from "../channels/notifiers/registry.ts";
import { channelSchema } from "../channels/registry.ts";
import { SHORTEST_AUDIT_KEY } from "../core/audit/key.ts";
import type { ChannelSettings } from "../core/chat/channel-settings.ts";
import { Directory, directorySections, type KnownNotifier } from "../core/chat/directory.ts";
import { baseUrl, duration, filePath, tablesOf, text } from "../core/config/fields.ts";
import { type Disabled, type LoadedConfig, loadConfig } from "../core/config/load.ts";
import { DEFAULT_DATA_DIR } from "../core/config/paths.ts";
import type { Problem } from "../core/config/problems.ts";
import { References } from "../core/config/references.ts";
import type { Feature } from "../core/features/feature.ts";
import { personTargets } from "../core/people/accounts.ts";
import { UsageError } from "../core/util/errors.ts";
import { AUDIT_KEY_RULE } from "../gateway/audit/feature.ts";
import { onCallTargets } from "../ops/oncall/duty.ts";
import { FEATURES, sections } from "./features.ts";

const MIB = 1024 * 1024;

const serverSchema = z.strictObject({
  host: text.default("127.0.0.1").describe("The address to listen on"),
  port: z.int().min(0).max(65_535).default(8787).describe("0 picks a free one"),
  data_dir: filePath.prefault(DEFAULT_DATA_DIR).describe("Holds mirror/, and in embedded mode the database"),
  public_url: baseUrl.optional().describe("Where platforms and people reach this server"),
  sign_in_lifetime: duration.prefault("30d").describe("How long a key or a link keeps a browser signed in"),
  log_level: z.enum(["debug", "info", "warn", "error"]).default("info").describe("JSON lines go to stderr"),
  max_body_bytes: z.int().positive().default(MIB).describe("The largest request, apart from alerts"),
  max_alert_body_bytes: z
    .int()
    .positive()
    .default(32 * MIB)
    .describe("The largest alert request"),
});

export const configSchema = z.strictObject({
  server: serverSchema.prefault({}),
  channels: tablesOf(channelSchema),
  notifiers: tablesOf(notifierSchema),
  ...directorySections,
  ...sections,
});

export type Config = z.output<typeof configSchema>;

export type Environment = Record<string, string | undefined>;

/** Everything that the files and the environment say. */
export interface Settings extends LoadedConfig<Config> {
  cluster?: { databaseUrl: string; redisUrl: string };
  adminToken?: string;
  /** Reads the same places again. */
  readAgain(): Promise<Settings>;
}

export async function loadSettings(file: string | undefined, env: Environment = process.env): Promise<Settings> {
  const loaded = await loadConfig(configSchema, {
    file,
    env,
    cwd: process.cwd(),
    home: homedir(),
    check: checkReferences,
  });
  const { config, disabled, secrets } = loaded;
  const namesProfiles =
    Object.keys(config.profiles).length > 0 || disabled.some(({ section }) => section === "profiles");
  if (!namesProfiles) config.profiles = profilesFromEnv(env);

  config.audit.key ??= auditKeyFrom(env);
  const cluster = clusterFrom(env);
  const adminToken = env.DUTYROOM_ADMIN_TOKEN?.trim() || undefined;
  const urls = [
    ...Object.values(cluster ?? {}),
    ...Object.values(config.sources).flatMap((source) => ("url" in source && source.url) || []),
  ];
  const passwords = urls.map((url) => (URL.canParse(url) ? new URL(url).password : ""));
  const fromEnv = [adminToken, config.audit.key, env.OPENAI_API_KEY, env.ANTHROPIC_API_KEY, ...passwords];
  const readAgain = () => loadSettings(file, env);
  return {
    ...loaded,
    cluster,
    adminToken,
    readAgain,
    secrets: [...secrets, ...fromEnv.flatMap((value) => value || [])],
  };
}

function auditKeyFrom(env: Environment): string | undefined {
  const key = env.DUTYROOM_AUDIT_KEY?.trim() || undefined;
  if (key && key.length < SHORTEST_AUDIT_KEY) throw new UsageError(`DUTYROOM_AUDIT_KEY ${AUDIT_KEY_RULE}`);
  return key;
}

function clusterFrom({ DUTYROOM_DATABASE_URL: databaseUrl, DUTYROOM_REDIS_URL: redisUrl }: Environment) {
  if (!databaseUrl && !redisUrl) return undefined;
  if (!databaseUrl || !redisUrl) {
    throw new UsageError(
      `${databaseUrl ? "DUTYROOM_REDIS_URL" : "DUTYROOM_DATABASE_URL"} is not set. Set both DUTYROOM_DATABASE_URL and DUTYROOM_REDIS_URL for cluster mode, or neither for embedded mode.`,
    );
  }
  if (!/^postgres(ql)?:/.test(databaseUrl) || !URL.canParse(databaseUrl)) {
    throw new UsageError("DUTYROOM_DATABASE_URL must have the form postgres://USER:PASSWORD@HOST:5432/DATABASE.");
  }
  if (!/^rediss?:/.test(redisUrl) || !URL.canParse(redisUrl)) {
    throw new UsageError("DUTYROOM_REDIS_URL must have the form redis://HOST:6379.");
  }
  return { databaseUrl, redisUrl };
}

function knownNotifiersOf({ notifiers }: Config, disabled: Disabled[]): Record<string, KnownNotifier> {
  const known = (settings: NotifierSettings | undefined, isDisabled: boolean): KnownNotifier => ({
    // A disabled table that could not be read takes any address, and offers no way.
    ...(settings ? traitsOf(settings) : { ways: [], problemWithAddress: () => undefined }),
    language: settings?.language ?? "en",
    disabled: isDisabled,
  });
  const idle = disabled.filter(({ section }) => section === "notifiers");
  return Object.fromEntries([
    ...Object.entries(notifiers).map(([id, settings]) => [id, known(settings, false)]),
    ...idle.map(({ id, settings }) => [id, known(settings as NotifierSettings | undefined, true)]),
  ]);
}

export function directoryOf(config: Config, disabled: Disabled[]): Directory {
  const idle = disabled.filter(({ section }) => section === "channels").map(({ id, settings }) => [id, settings ?? {}]);
  const channels: Record<string, ChannelSettings> = { ...config.channels, ...Object.fromEntries(idle) };
  const knownNotifiers = knownNotifiersOf(config, disabled);
  const directory = new Directory({
    ...config,
    channels,
    knownNotifiers,
    disabledChannels: idle.map(([id]) => String(id)),
  });
  directory.register("person", personTargets(directory));
  directory.register("oncall", onCallTargets(config.rotas, directory));
  return directory;
}

export function checkReferences(config: Config, disabled: Disabled[]): Problem[] {
  const directory = directoryOf(config, disabled);
  const check = new References(disabled, agentNames(config));
  const features: readonly Feature<Config>[] = FEATURES;
  for (const feature of features) feature.checkConfig?.(config, check, directory);
  return check.problems;
}
