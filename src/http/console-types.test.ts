import { compile } from "json-schema-to-typescript";
import { expect, it } from "vitest";
import { fromPackageRoot } from "../../core/db/package-root.ts";
import { startDutyroom } from "../../test/support/dutyroom.ts";

const BANNER = "// Generated from /openapi.json by: npx vitest run src/http/console-types -u";

const object = (properties, required = Object.keys(properties)) => ({ type: "object", properties, required });
const mapValues = (values, change) => Object.fromEntries(Object.entries(values).map(([key, of]) => [key, change(of)]));
const contentOf = ({ content = {} }) => object({ content: object(mapValues(content, ({ schema = {} }) => schema)) });

/** The shape in which openapi-fetch wants an operation. */
function operation({ parameters = [], requestBody, responses }) {
  const places = { path: [], query: [] };
  for (const parameter of parameters) places[parameter.in]?.push(parameter);
  const isRequired = ({ required, schema }) => required && schema.default === undefined;
  const given = mapValues(places, (list) =>
    object(
      // A cursor is opaque to a client, whatever the server reads it as.
      Object.fromEntries(list.map(({ name, schema }) => [name, name === "cursor" ? { type: "string" } : schema])),
      list.filter(isRequired).map(({ name }) => name),
    ),
  );
  const required = Object.keys(places).filter((place) => places[place].some(isRequired));
  const successes = Object.fromEntries(Object.entries(responses).filter(([status]) => status.startsWith("2")));
  return object({
    parameters: object(given, required),
    ...(requestBody && { requestBody: contentOf(requestBody) }),
    responses: object(mapValues(successes, contentOf)),
  });
}

it("gives the console the types of the API as it is", async () => {
  const { paths, components } = await (await startDutyroom()).api("/openapi.json");
  const used = Object.fromEntries(
    Object.entries(paths)
      .filter(([path]) => /^\/(api|auth)\//.test(path))
      .sort(([a], [b]) => (a < b ? -1 : 1)),
  );
  const schema = { ...object(mapValues(used, (methods) => object(mapValues(methods, operation)))), components };
  const types = await compile(schema, "Paths", {
    bannerComment: BANNER,
    additionalProperties: false,
    ignoreMinAndMaxItems: true,
    style: { printWidth: 120 },
  });
  // openapi-fetch looks a status up as a number.
  await expect(types.replaceAll(/"(2\d\d)": \{/g, "$1: {")).toMatchFileSnapshot(
    fromPackageRoot("console/src/api/schema.ts"),
  );
});
