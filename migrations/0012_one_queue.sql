-- A batch that has been checked leaves its key behind, so that it is not asked for again.
INSERT INTO "jobs" ("name", "payload", "key", "session_id", "due_at", "is_delayed", "ended_at")
SELECT 'checks',
  CASE WHEN "state" = 'waiting' THEN jsonb_build_object('sessionId', "session_id", 'request', "request", 'purpose', "purpose", 'reader', "reader") END,
  "key", "session_id", "due_at", "reader" = 'playbooks:rechecks', CASE WHEN "state" <> 'waiting' THEN "due_at" END
FROM "check_batches" WHERE "state" = 'waiting' OR "key" IS NOT NULL ORDER BY "id";--> statement-breakpoint
INSERT INTO "jobs" ("name", "payload", "session_id", "due_at")
SELECT "reader", jsonb_build_object('sessionId', "session_id", 'request', "request", 'purpose', "purpose", 'result', "result"), "session_id", "due_at"
FROM "check_batches" WHERE "state" = 'checked' ORDER BY "id";--> statement-breakpoint
INSERT INTO "jobs" ("name", "payload", "session_id", "due_at")
SELECT "reader", "result", ("result"->>'sessionId')::uuid, "ended_at" FROM "errand_results";--> statement-breakpoint
INSERT INTO "jobs" ("name", "payload", "session_id", "due_at", "attempts")
SELECT 'downloads:' || "channel", jsonb_build_object('fileId', "file_id", 'attachment', "attachment", 'sessionId', "session_id", 'origin', "origin"), "session_id", "due_at", "attempts"
FROM "downloads";--> statement-breakpoint
INSERT INTO "jobs" ("name", "payload", "session_id", "due_at")
SELECT 'plugins:requests', jsonb_build_object('action', "action", 'args', "args", 'actor', "actor", 'origin', "origin", 'sessionId', "session_id"), "session_id", now()
FROM "plugin_requests" ORDER BY "id";--> statement-breakpoint
INSERT INTO "jobs" ("name", "payload", "due_at")
SELECT CASE WHEN "kind" = 'typed' THEN 'guard:typed' ELSE 'guard:take' || coalesce(':' || "run_on", '') END, jsonb_build_object('id', "id"), "created_at"
FROM "tool_jobs" WHERE "state" = 'queued';--> statement-breakpoint
INSERT INTO "jobs" ("name", "payload", "due_at", "is_delayed")
SELECT 'schedules:runs', jsonb_build_object('runId', "id", 'at', to_char("review_at" AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')), "review_at", "state" NOT IN ('starting', 'publishing')
FROM "schedule_runs" WHERE "review_at" IS NOT NULL;--> statement-breakpoint
ALTER TABLE "plugin_requests" DISABLE ROW LEVEL SECURITY;--> statement-breakpoint
ALTER TABLE "check_batches" DISABLE ROW LEVEL SECURITY;--> statement-breakpoint
ALTER TABLE "errand_results" DISABLE ROW LEVEL SECURITY;--> statement-breakpoint
ALTER TABLE "downloads" DISABLE ROW LEVEL SECURITY;--> statement-breakpoint
DROP TABLE "plugin_requests" CASCADE;--> statement-breakpoint
DROP TABLE "check_batches" CASCADE;--> statement-breakpoint
DROP TABLE "errand_results" CASCADE;--> statement-breakpoint
DROP TABLE "downloads" CASCADE;--> statement-breakpoint
DROP INDEX "schedule_runs_review_at_index";