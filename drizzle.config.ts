import { defineConfig } from "drizzle-kit";

export default defineConfig({
  dialect: "postgresql",
  casing: "snake_case",
  schema: "./{core,gateway,agents,ops}/**/tables.ts",
  out: "./migrations",
});
