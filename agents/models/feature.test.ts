import { expect, it } from "vitest";
import { loadSettings } from "../../src/config.ts";
import { install } from "../../test/support/dutyroom.ts";
import { examineModels } from "./feature.ts";

it.each([
  ["", "scripted-openai answers; its price is not known, so costs are estimates until you set prices"],
  ["prices = { input = 0, output = 0 }", "scripted-openai answers"],
])("says of a profile with %j whether its price is a guess", async (profile, detail) => {
  const { writeConfig, env } = await install({ script: () => "OK", profile });
  const settings = await loadSettings(writeConfig(), env);
  expect(await examineModels(settings.config, settings)).toMatchObject([{ detail }]);
});
