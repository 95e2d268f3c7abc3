import { defineConfig } from "drizzle-kit";

export default defineConfig({
  dialect: "postgresql",
  casing: "snake_case",
  schema: "./{core,gateway,agents,ops,src}/**/tables.ts",
  out: "./migrations",
});
