import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { loadSettings } from "../../../src/config.ts";
import { tempDir } from "../../support/cleanup.ts";

const HOOK = 'channels.hook = { type = "webhook", secret = "a-hook-secret", reply_url = "http://127.0.0.1:9" }';
const source = (keys) => `alert_sources.am = { type = "alertmanager", secret = "an-alert-secret"${keys} }`;

function load(...lines) {
  const file = join(tempDir(), "config.toml");
  writeFileSync(file, [HOOK, ...lines].join("\n"));
  return loadSettings(file, {});
}

it.each([
  [source(', agent = "nobody"'), "[agents.nobody]"],
  [source(', escalation = "night"'), "[escalations.night]"],
  ['services.web = { escalation = "night" }', "[escalations.night]"],
  ['services.web = { deliver_to = ["room:gone"] }', "services.web.deliver_to"],
  ['alert_routes.db = { sources = ["gone"] }', "[alert_sources.gone]"],
  ['alert_routes.db = { parent = "gone" }', "[alert_routes.gone]"],
  ['alert_routes = { a = { parent = "b" }, b = { parent = "a" } }', "leads back to this route"],
  [
    'alert_routes = { a = { matchers = ["a=b"], drop = true }, b = { parent = "a" } }',
    "leaves nothing to its children",
  ],
  ["alert_routes.db = { stop = true }", "needs an order"],
  ['alert_routes.db = { muted_during = ["gone"] }', "[time_intervals.gone]"],
  ['maintenance.db = { matchers = ["a=b"], during = ["gone"] }', "[time_intervals.gone]"],
  ['maintenance.db = { matchers = ["a=b"] }', "maintenance.db.starts_at: is required"],
  ['inhibit_rules.all = { source = ["a=b"], target = [] }', "at least one matcher"],
  [
    'sources.am = { type = "alertmanager", url = "http://127.0.0.1:9", alert_sources = ["gone"] }',
    "[alert_sources.gone]",
  ],
  ['slos.web = { objective = 99.9, service = "web", source = "gone" }', "[sources.gone]"],
  ['rotas.sre = { people = ["bob"], timezone = "UTC", start = "2030-01-01" }', "rotas.sre.people"],
  ['teams.web = { members = ["bob"] }', "[people.bob]"],
  ['teams.web = { rotas = ["night"] }', "[rotas.night]"],
  ['teams.web = { escalation = "night" }', "[escalations.night]"],
  ['teams.web = { chats = ["team:web"] }', "must be a chat, not a team"],
  [source(', deliver_to = ["team:web"]'), "[teams.web]"],
  ['monitors.job = { secret = "a-secret", period = "1h", escalation = "night" }', "[escalations.night]"],
  ['webhooks.out = { secret = "a-secret", url = "http://127.0.0.1:9", teams = ["web"] }', "[teams.web]"],
])("refuses a name that points at nothing in %s", async (line, named) => {
  await expect(load(line)).rejects.toThrow(named);
});
