CREATE TABLE "jobs" (
	"id" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "jobs_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"name" text NOT NULL,
	"payload" jsonb,
	"key" text,
	"session_id" uuid,
	"awaited_by" uuid,
	"due_at" timestamp (3) with time zone NOT NULL,
	"is_delayed" boolean DEFAULT false NOT NULL,
	"attempts" integer DEFAULT 0 NOT NULL,
	"leased_until" timestamp (3) with time zone,
	"error" text,
	"ended_at" timestamp (3) with time zone,
	CONSTRAINT "jobs_key_unique" UNIQUE("key")
);
--> statement-breakpoint
CREATE INDEX "jobs_name_due_at_index" ON "jobs" USING btree ("name","due_at") WHERE "jobs"."ended_at" is null;