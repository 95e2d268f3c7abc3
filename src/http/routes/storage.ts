import { storedIn, storedSchema } from "../../doctor/stored.ts";
import type { Routes } from "../api.ts";

const schema = { summary: "Show the database's size and growth", tags: ["Server"], response: { 200: storedSchema } };

export const storageRoutes: Routes = async (server, { runtime }) => {
  server.get("/api/storage", { schema }, () => storedIn(runtime.db));
};
