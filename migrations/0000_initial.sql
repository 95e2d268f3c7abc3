CREATE TABLE "history" (
	"session_id" uuid NOT NULL,
	"id" bigint GENERATED ALWAYS AS IDENTITY (sequence name "history_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"run_id" uuid NOT NULL,
	"turn" jsonb NOT NULL,
	"set_aside" boolean DEFAULT false NOT NULL,
	CONSTRAINT "history_session_id_id_pk" PRIMARY KEY("session_id","id")
);
--> statement-breakpoint
CREATE TABLE "results" (
	"id" uuid PRIMARY KEY NOT NULL,
	"session_id" uuid NOT NULL,
	"text" text NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "history_views" (
	"session_id" uuid NOT NULL,
	"id" bigint GENERATED ALWAYS AS IDENTITY (sequence name "history_views_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"reach" bigint NOT NULL,
	"view" jsonb NOT NULL,
	CONSTRAINT "history_views_session_id_id_pk" PRIMARY KEY("session_id","id")
);
--> statement-breakpoint
CREATE TABLE "knowledge_files" (
	"base" text NOT NULL,
	"file" text NOT NULL,
	"digest" text NOT NULL,
	"indexed_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "knowledge_files_base_file_pk" PRIMARY KEY("base","file")
);
--> statement-breakpoint
CREATE TABLE "memory_notes" (
	"id" integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "memory_notes_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 2147483647 START WITH 1 CACHE 1),
	"owner" text NOT NULL,
	"text" text NOT NULL,
	"created_by" text NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL,
	"edited_by" text,
	"edited_at" timestamp (3) with time zone
);
--> statement-breakpoint
CREATE TABLE "plugin_files" (
	"plugin" text NOT NULL,
	"revision" text NOT NULL,
	"path" text NOT NULL,
	"executable" boolean NOT NULL,
	"digest" text NOT NULL,
	"content" "bytea" NOT NULL,
	CONSTRAINT "plugin_files_plugin_revision_path_pk" PRIMARY KEY("plugin","revision","path")
);
--> statement-breakpoint
CREATE TABLE "plugin_requests" (
	"id" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "plugin_requests_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"action" text NOT NULL,
	"args" text NOT NULL,
	"actor" json NOT NULL,
	"origin" json NOT NULL,
	"session_id" uuid NOT NULL
);
--> statement-breakpoint
CREATE TABLE "plugin_revisions" (
	"plugin" text NOT NULL,
	"revision" text NOT NULL,
	"source" text NOT NULL,
	"commit" text,
	"contents" json NOT NULL,
	"fetched_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "plugin_revisions_plugin_revision_pk" PRIMARY KEY("plugin","revision")
);
--> statement-breakpoint
CREATE TABLE "plugins" (
	"name" text PRIMARY KEY NOT NULL,
	"current" text,
	"pending" text,
	"enabled" boolean DEFAULT false NOT NULL,
	"agreed_by" text,
	"agreed_at" timestamp (3) with time zone
);
--> statement-breakpoint
CREATE TABLE "workspace_files" (
	"session_id" uuid NOT NULL,
	"path" text NOT NULL,
	"content" "bytea" NOT NULL,
	"executable" boolean DEFAULT false NOT NULL,
	CONSTRAINT "workspace_files_session_id_path_pk" PRIMARY KEY("session_id","path")
);
--> statement-breakpoint
CREATE TABLE "questions" (
	"session_id" uuid PRIMARY KEY NOT NULL,
	"code" text NOT NULL,
	"agent" text NOT NULL,
	"question" text NOT NULL,
	"choices" jsonb NOT NULL,
	"after_seq" integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE "queue_notices" (
	"session_id" uuid NOT NULL,
	"actor_id" text NOT NULL,
	"run_id" uuid NOT NULL,
	CONSTRAINT "queue_notices_session_id_actor_id_pk" PRIMARY KEY("session_id","actor_id")
);
--> statement-breakpoint
CREATE TABLE "steers" (
	"run_id" uuid PRIMARY KEY NOT NULL,
	"target_run_id" uuid,
	"said_in" uuid NOT NULL,
	"taken" boolean DEFAULT false NOT NULL
);
--> statement-breakpoint
CREATE TABLE "team_tasks" (
	"id" integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "team_tasks_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 2147483647 START WITH 1 CACHE 1),
	"home_id" uuid NOT NULL,
	"run_id" uuid NOT NULL,
	"asker_id" uuid NOT NULL,
	"parent_id" integer,
	"askers" text[] NOT NULL,
	"actor" jsonb NOT NULL,
	"origin" jsonb,
	"name" text NOT NULL,
	"after" text[] NOT NULL,
	"member" text NOT NULL,
	"stand_in" text NOT NULL,
	"state" text DEFAULT 'waiting' NOT NULL,
	"tries" integer DEFAULT 0 NOT NULL,
	"session_id" uuid,
	"share" jsonb,
	"spent_tokens" bigint DEFAULT 0 NOT NULL,
	"spent_usd" double precision DEFAULT 0 NOT NULL,
	"messages" jsonb NOT NULL,
	"reported" boolean DEFAULT false NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL,
	"ended_at" timestamp (3) with time zone
);
--> statement-breakpoint
CREATE TABLE "daily_usage" (
	"day" date NOT NULL,
	"scope" text NOT NULL,
	"tokens" bigint NOT NULL,
	"usd" double precision NOT NULL,
	CONSTRAINT "daily_usage_day_scope_pk" PRIMARY KEY("day","scope")
);
--> statement-breakpoint
CREATE TABLE "usage" (
	"id" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "usage_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"at" timestamp (3) with time zone NOT NULL,
	"run_id" uuid NOT NULL,
	"session_id" uuid NOT NULL,
	"actor_id" text NOT NULL,
	"agent" text NOT NULL,
	"model" text NOT NULL,
	"input_tokens" integer NOT NULL,
	"cached_tokens" integer NOT NULL,
	"output_tokens" integer NOT NULL,
	"estimated" boolean NOT NULL,
	"cost_usd" double precision,
	"duration_ms" integer
);
--> statement-breakpoint
CREATE TABLE "approvals" (
	"id" text PRIMARY KEY NOT NULL,
	"position" bigint GENERATED ALWAYS AS IDENTITY (sequence name "approvals_position_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"session_id" uuid NOT NULL,
	"home_id" uuid NOT NULL,
	"call_key" text NOT NULL,
	"run_ids" uuid[] NOT NULL,
	"request" jsonb NOT NULL,
	"fingerprint" text NOT NULL,
	"run_on" text,
	"host" text,
	"follow_up" boolean NOT NULL,
	"held_by" text,
	"resume" jsonb,
	"chats" jsonb NOT NULL,
	"state" text DEFAULT 'pending' NOT NULL,
	"approvers_needed" integer NOT NULL,
	"approvers" jsonb DEFAULT '[]'::jsonb NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "tool_jobs" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"kind" text NOT NULL,
	"state" text DEFAULT 'queued' NOT NULL,
	"session_id" uuid NOT NULL,
	"request" jsonb NOT NULL,
	"line" text,
	"approval_id" text,
	"once_key" text,
	"run_on" text,
	"writing" boolean DEFAULT false NOT NULL,
	"stopped" boolean DEFAULT false NOT NULL,
	"leased_until" timestamp (3) with time zone,
	"outcome" jsonb,
	"created_at" timestamp (3) with time zone NOT NULL,
	"start_by" timestamp (3) with time zone,
	CONSTRAINT "tool_jobs_approvalId_unique" UNIQUE("approval_id")
);
--> statement-breakpoint
CREATE TABLE "audit_log" (
	"seq" bigint PRIMARY KEY NOT NULL,
	"entry" jsonb NOT NULL,
	"key_id" text,
	"previous" text NOT NULL,
	"mac" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "check_batches" (
	"id" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "check_batches_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"key" text,
	"state" text DEFAULT 'waiting' NOT NULL,
	"session_id" uuid NOT NULL,
	"request" jsonb NOT NULL,
	"reader" text NOT NULL,
	"purpose" jsonb NOT NULL,
	"result" jsonb,
	"due_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "check_batches_key_unique" UNIQUE("key")
);
--> statement-breakpoint
CREATE TABLE "evidence" (
	"session_id" uuid NOT NULL,
	"number" integer NOT NULL,
	"tool" text NOT NULL,
	"args" jsonb,
	"found" jsonb NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "evidence_session_id_number_pk" PRIMARY KEY("session_id","number")
);
--> statement-breakpoint
CREATE TABLE "leases" (
	"name" text PRIMARY KEY NOT NULL,
	"holder" text NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "errand_results" (
	"run_id" uuid PRIMARY KEY NOT NULL,
	"reader" text NOT NULL,
	"result" jsonb NOT NULL,
	"ended_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "files" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"name" text NOT NULL,
	"media_type" text,
	"content" "bytea",
	"error" text,
	"public_until" timestamp (3) with time zone,
	"created_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "events" (
	"id" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "events_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"seq" bigint,
	"session_id" uuid,
	"trace_id" text,
	"at" timestamp (3) with time zone NOT NULL,
	"event" jsonb NOT NULL
);
--> statement-breakpoint
CREATE TABLE "outbox" (
	"id" uuid PRIMARY KEY NOT NULL,
	"position" bigint GENERATED ALWAYS AS IDENTITY (sequence name "outbox_position_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"session_id" uuid,
	"channel" text NOT NULL,
	"chat" text NOT NULL,
	"thread" text,
	"reply_to" text,
	"slot" text,
	"only_as_edit" boolean DEFAULT false NOT NULL,
	"under" text,
	"kind" text NOT NULL,
	"page" boolean NOT NULL,
	"message" jsonb NOT NULL,
	"state" text NOT NULL,
	"tag" uuid,
	"missed" boolean DEFAULT false NOT NULL,
	"parts_sent" integer DEFAULT 0 NOT NULL,
	"plain" boolean DEFAULT false NOT NULL,
	"attempts" integer DEFAULT 0 NOT NULL,
	"unclear_attempts" integer DEFAULT 0 NOT NULL,
	"failing_since" timestamp (3) with time zone,
	"error" text,
	"due_at" timestamp (3) with time zone NOT NULL,
	"trace_id" text NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "accounts" (
	"channel" text NOT NULL,
	"user" text NOT NULL,
	"role" text,
	"linked_to" text,
	CONSTRAINT "accounts_channel_user_pk" PRIMARY KEY("channel","user")
);
--> statement-breakpoint
CREATE TABLE "run_results" (
	"run_id" uuid PRIMARY KEY NOT NULL,
	"ending" text NOT NULL,
	"text" text NOT NULL,
	"details" jsonb NOT NULL,
	"ended_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "search_counters" (
	"name" text PRIMARY KEY NOT NULL,
	"value" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "search_entries" (
	"id" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "search_entries_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"kind" text NOT NULL,
	"source" text NOT NULL,
	"title" text NOT NULL,
	"text" text NOT NULL,
	"at" timestamp (3) with time zone NOT NULL,
	"session_id" uuid,
	"incident" integer,
	"base" text,
	"file" text,
	"tokens" "tsvector" NOT NULL
);
--> statement-breakpoint
CREATE TABLE "inbox" (
	"session_id" uuid NOT NULL,
	"seq" integer NOT NULL,
	"run_id" uuid NOT NULL,
	"input" jsonb NOT NULL,
	"trace_id" text NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "inbox_session_id_seq_pk" PRIMARY KEY("session_id","seq")
);
--> statement-breakpoint
CREATE TABLE "session_chats" (
	"session_id" uuid NOT NULL,
	"channel" text NOT NULL,
	"chat" text NOT NULL,
	"thread" text,
	"under" text,
	CONSTRAINT "session_chats_session_id_channel_chat_pk" PRIMARY KEY("session_id","channel","chat")
);
--> statement-breakpoint
CREATE TABLE "sessions" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"key" text NOT NULL,
	"parent_id" uuid,
	"incident" integer,
	"open" boolean DEFAULT false NOT NULL,
	"last_seq" integer DEFAULT 0 NOT NULL,
	"done_seq" integer DEFAULT 0 NOT NULL,
	"stop_seq" integer DEFAULT 0 NOT NULL,
	"history_after" bigint DEFAULT 0 NOT NULL,
	"profile" text,
	"plan_only" boolean DEFAULT false NOT NULL,
	"parked" boolean DEFAULT false NOT NULL,
	"fence" integer DEFAULT 0 NOT NULL,
	"leased_until" timestamp (3) with time zone,
	"attempts" integer DEFAULT 0 NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL,
	"active_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "sessions_key_unique" UNIQUE("key"),
	CONSTRAINT "sessions_incident_unique" UNIQUE("incident")
);
--> statement-breakpoint
CREATE TABLE "api_runs" (
	"id" uuid PRIMARY KEY NOT NULL,
	"position" bigint GENERATED ALWAYS AS IDENTITY (sequence name "api_runs_position_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"actor_id" text NOT NULL,
	"session_id" uuid NOT NULL,
	"session" text NOT NULL,
	"seq" integer,
	"created_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "downloads" (
	"file_id" uuid PRIMARY KEY NOT NULL,
	"channel" text NOT NULL,
	"attachment" jsonb NOT NULL,
	"session_id" uuid NOT NULL,
	"origin" jsonb NOT NULL,
	"attempts" integer DEFAULT 0 NOT NULL,
	"due_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "channel_health" (
	"channel" text PRIMARY KEY NOT NULL,
	"state" text NOT NULL,
	"since" timestamp (3) with time zone NOT NULL,
	"last_error" text,
	"last_error_at" timestamp (3) with time zone
);
--> statement-breakpoint
CREATE TABLE "channel_memory" (
	"channel" text NOT NULL,
	"key" text NOT NULL,
	"value" text NOT NULL,
	CONSTRAINT "channel_memory_channel_key_pk" PRIMARY KEY("channel","key")
);
--> statement-breakpoint
CREATE TABLE "access_requests" (
	"channel" text NOT NULL,
	"user" text NOT NULL,
	"name" text NOT NULL,
	"chat" text NOT NULL,
	"at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "access_requests_channel_user_pk" PRIMARY KEY("channel","user")
);
--> statement-breakpoint
CREATE TABLE "received" (
	"channel" text NOT NULL,
	"id" text NOT NULL,
	"at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "received_channel_id_pk" PRIMARY KEY("channel","id")
);
--> statement-breakpoint
CREATE TABLE "channel_usage" (
	"channel" text NOT NULL,
	"month" text NOT NULL,
	"calls" integer DEFAULT 0 NOT NULL,
	"warned" boolean DEFAULT false NOT NULL,
	"exhausted" boolean DEFAULT false NOT NULL,
	CONSTRAINT "channel_usage_channel_month_pk" PRIMARY KEY("channel","month")
);
--> statement-breakpoint
CREATE TABLE "codes" (
	"code" text PRIMARY KEY NOT NULL,
	"purpose" text NOT NULL,
	"session_id" uuid NOT NULL,
	"issued_by" jsonb NOT NULL,
	"issued_in" jsonb NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "focuses" (
	"channel" text NOT NULL,
	"chat" text NOT NULL,
	"user" text NOT NULL,
	"session_id" uuid NOT NULL,
	CONSTRAINT "focuses_channel_chat_user_pk" PRIMARY KEY("channel","chat","user")
);
--> statement-breakpoint
CREATE TABLE "pairings" (
	"channel" text NOT NULL,
	"chat" text NOT NULL,
	"session_id" uuid NOT NULL,
	CONSTRAINT "pairings_channel_chat_pk" PRIMARY KEY("channel","chat")
);
--> statement-breakpoint
CREATE TABLE "chat_messages" (
	"channel" text NOT NULL,
	"chat" text NOT NULL,
	"ref" text NOT NULL,
	"thread" text,
	"session_id" uuid,
	"slot" text,
	"at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "chat_messages_channel_chat_ref_pk" PRIMARY KEY("channel","chat","ref")
);
--> statement-breakpoint
CREATE TABLE "alert_deliveries" (
	"id" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "alert_deliveries_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"source" text NOT NULL,
	"content" text NOT NULL,
	"alert_count" integer DEFAULT 0 NOT NULL,
	"only_firing" boolean DEFAULT false NOT NULL,
	"urgent" boolean DEFAULT false NOT NULL,
	"state" text NOT NULL,
	"error" text,
	"trace_id" text NOT NULL,
	"received_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "unread_notices" (
	"source" text PRIMARY KEY NOT NULL,
	"delivery_id" bigint NOT NULL,
	"told_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "changes" (
	"id" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "changes_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"source" text NOT NULL,
	"identity" text NOT NULL,
	"at" timestamp (3) with time zone NOT NULL,
	"kind" text NOT NULL,
	"service" text,
	"environment" text,
	"version" text,
	"summary" text NOT NULL,
	"author" text,
	"status" text NOT NULL,
	"url" text
);
--> statement-breakpoint
CREATE TABLE "alerts" (
	"incident_id" integer NOT NULL,
	"key" text NOT NULL,
	"source" text NOT NULL,
	"name" text NOT NULL,
	"severity" text NOT NULL,
	"alert" jsonb NOT NULL,
	"firing" boolean NOT NULL,
	"state" text NOT NULL,
	"told" text,
	"firings" integer NOT NULL,
	"started_at" timestamp (3) with time zone NOT NULL,
	"ended_at" timestamp (3) with time zone,
	"changed_at" timestamp (3) with time zone NOT NULL,
	"silenced_until" timestamp (3) with time zone,
	"delivery_id" bigint NOT NULL,
	CONSTRAINT "alerts_incident_id_key_pk" PRIMARY KEY("incident_id","key")
);
--> statement-breakpoint
CREATE TABLE "incidents" (
	"id" integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "incidents_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 2147483647 START WITH 1 CACHE 1),
	"title" text NOT NULL,
	"severity" text NOT NULL,
	"status" text NOT NULL,
	"alert_count" integer DEFAULT 0 NOT NULL,
	"service" text,
	"related_to" integer,
	"storm" boolean DEFAULT false NOT NULL,
	"group" text NOT NULL,
	"joinable_until" timestamp (3) with time zone NOT NULL,
	"audience" text NOT NULL,
	"targets" jsonb NOT NULL,
	"agent" text NOT NULL,
	"escalation" text,
	"investigation" text,
	"started_at" timestamp (3) with time zone NOT NULL,
	"opened_at" timestamp (3) with time zone NOT NULL,
	"acknowledged_at" timestamp (3) with time zone,
	"acknowledged_by" text,
	"acknowledged_until" timestamp (3) with time zone,
	"assignee" text,
	"silenced_until" timestamp (3) with time zone,
	"resolved_at" timestamp (3) with time zone,
	"resolved_by" text,
	"stale_at" timestamp (3) with time zone,
	"owes" text,
	"paged_at" timestamp (3) with time zone,
	"told_at" timestamp (3) with time zone,
	"card_shown" text,
	"due_at" timestamp (3) with time zone,
	"session_id" uuid
);
--> statement-breakpoint
CREATE TABLE "timeline" (
	"incident_id" integer NOT NULL,
	"id" bigint GENERATED ALWAYS AS IDENTITY (sequence name "timeline_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"at" timestamp (3) with time zone NOT NULL,
	"kind" text NOT NULL,
	"by" text,
	"text" text NOT NULL,
	CONSTRAINT "timeline_incident_id_id_pk" PRIMARY KEY("incident_id","id")
);
--> statement-breakpoint
CREATE TABLE "causes" (
	"incident_id" integer PRIMARY KEY NOT NULL,
	"cause" text NOT NULL,
	"fix" text,
	"evidence" integer[] NOT NULL,
	"confirmed_by" text NOT NULL,
	"confirmed_at" timestamp (3) with time zone NOT NULL,
	"studied_at" timestamp (3) with time zone
);
--> statement-breakpoint
CREATE TABLE "lesson_versions" (
	"lesson_id" integer NOT NULL,
	"version" integer NOT NULL,
	"skill" text NOT NULL,
	"playbook" text NOT NULL,
	"proposed_by" text NOT NULL,
	"proposed_at" timestamp (3) with time zone NOT NULL,
	"approved_by" text,
	CONSTRAINT "lesson_versions_lesson_id_version_pk" PRIMARY KEY("lesson_id","version")
);
--> statement-breakpoint
CREATE TABLE "lessons" (
	"id" integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "lessons_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 2147483647 START WITH 1 CACHE 1),
	"name" text NOT NULL,
	"incident_id" integer NOT NULL,
	"signature" text NOT NULL,
	"active_version" integer,
	"proposed_version" integer,
	"archived_at" timestamp (3) with time zone,
	"used_at" timestamp (3) with time zone NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "lessons_name_unique" UNIQUE("name")
);
--> statement-breakpoint
CREATE TABLE "escalations" (
	"incident_id" integer PRIMARY KEY NOT NULL,
	"paged_at" timestamp (3) with time zone NOT NULL,
	"paged" jsonb NOT NULL,
	"account" integer,
	"awaiting" uuid,
	"due_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "rota_overrides" (
	"id" integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "rota_overrides_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 2147483647 START WITH 1 CACHE 1),
	"rota" text NOT NULL,
	"person" text NOT NULL,
	"from" timestamp (3) with time zone NOT NULL,
	"until" timestamp (3) with time zone NOT NULL,
	"by" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "rota_states" (
	"rota" text PRIMARY KEY NOT NULL,
	"person" text NOT NULL,
	"since" timestamp (3) with time zone NOT NULL,
	"notes" jsonb NOT NULL,
	"calendar_token" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "conclusions" (
	"incident_id" integer PRIMARY KEY NOT NULL,
	"at" timestamp (3) with time zone NOT NULL,
	"worded" jsonb NOT NULL
);
--> statement-breakpoint
CREATE TABLE "diagnoses" (
	"incident_id" integer PRIMARY KEY NOT NULL,
	"findings" text
);
--> statement-breakpoint
CREATE TABLE "stored_playbooks" (
	"owner" text NOT NULL,
	"name" text NOT NULL,
	"toml" text NOT NULL,
	CONSTRAINT "stored_playbooks_owner_name_pk" PRIMARY KEY("owner","name")
);
--> statement-breakpoint
CREATE TABLE "verdicts" (
	"incident_id" integer NOT NULL,
	"playbook" text NOT NULL,
	"digest" text NOT NULL,
	"service" text NOT NULL,
	"kind" text NOT NULL,
	"likely" boolean NOT NULL,
	"says" text NOT NULL,
	"evidence" integer[] NOT NULL,
	"at" timestamp (3) with time zone NOT NULL,
	"feedback" text,
	"recheck" text,
	CONSTRAINT "verdicts_incident_id_playbook_pk" PRIMARY KEY("incident_id","playbook")
);
--> statement-breakpoint
CREATE TABLE "report_keys" (
	"id" integer PRIMARY KEY NOT NULL,
	"secret" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "reports" (
	"id" uuid PRIMARY KEY NOT NULL,
	"number" bigint GENERATED ALWAYS AS IDENTITY (sequence name "reports_number_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"name" text NOT NULL,
	"playbook" text,
	"timezone" text NOT NULL,
	"due_at" timestamp (3) with time zone NOT NULL,
	"late" boolean NOT NULL,
	"is_private" boolean DEFAULT false NOT NULL,
	"session_id" uuid NOT NULL,
	"sheets" jsonb NOT NULL,
	"summary" jsonb,
	"evidence" jsonb DEFAULT '[]'::jsonb NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "reports_number_unique" UNIQUE("number")
);
--> statement-breakpoint
CREATE TABLE "schedule_proposals" (
	"id" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "schedule_proposals_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"key" text NOT NULL,
	"name" text NOT NULL,
	"definition" jsonb NOT NULL,
	"channel" text NOT NULL,
	"chat" text NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "schedule_proposals_key_unique" UNIQUE("key")
);
--> statement-breakpoint
CREATE TABLE "schedule_runs" (
	"id" uuid PRIMARY KEY NOT NULL,
	"position" bigint GENERATED ALWAYS AS IDENTITY (sequence name "schedule_runs_position_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"schedule_id" uuid NOT NULL,
	"due_at" timestamp (3) with time zone NOT NULL,
	"state" text NOT NULL,
	"asked_by" text,
	"commission" jsonb,
	"findings" jsonb,
	"answer" jsonb,
	"busy" boolean DEFAULT false NOT NULL,
	"review_at" timestamp (3) with time zone,
	"output" text,
	"error" text,
	"tokens" integer DEFAULT 0 NOT NULL,
	"cost_usd" double precision DEFAULT 0,
	"started_at" timestamp (3) with time zone NOT NULL,
	"ended_at" timestamp (3) with time zone
);
--> statement-breakpoint
CREATE TABLE "schedules" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"position" bigint GENERATED ALWAYS AS IDENTITY (sequence name "schedules_position_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"name" text NOT NULL,
	"definition" jsonb NOT NULL,
	"in_config" boolean NOT NULL,
	"private_to" text,
	"paused" text,
	"next_run_at" timestamp (3) with time zone,
	"last_due_at" timestamp (3) with time zone,
	"timed_at" timestamp (3) with time zone NOT NULL,
	"failures" integer DEFAULT 0 NOT NULL,
	"warned_at" timestamp (3) with time zone,
	"created_by" text NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "schedules_position_unique" UNIQUE("position"),
	CONSTRAINT "schedules_name_unique" UNIQUE("name")
);
--> statement-breakpoint
CREATE TABLE "silence_copies" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"silence_id" integer NOT NULL,
	"source" text NOT NULL,
	"matcher_sets" jsonb NOT NULL,
	"exact" boolean NOT NULL,
	"failures" integer DEFAULT 0 NOT NULL,
	"due_at" timestamp (3) with time zone
);
--> statement-breakpoint
CREATE TABLE "silenced_alerts" (
	"silence_id" integer NOT NULL,
	"key" text NOT NULL,
	CONSTRAINT "silenced_alerts_silence_id_key_pk" PRIMARY KEY("silence_id","key")
);
--> statement-breakpoint
CREATE TABLE "silences" (
	"id" integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "silences_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 2147483647 START WITH 1 CACHE 1),
	"incident_id" integer,
	"matchers" jsonb,
	"shown" jsonb NOT NULL,
	"not_shown" integer DEFAULT 0 NOT NULL,
	"config_key" text,
	"reason" text NOT NULL,
	"created_by" text NOT NULL,
	"origin" jsonb,
	"starts_at" timestamp (3) with time zone NOT NULL,
	"ends_at" timestamp (3) with time zone NOT NULL,
	"ended_at" timestamp (3) with time zone,
	"sweep_at" timestamp (3) with time zone,
	CONSTRAINT "silences_configKey_unique" UNIQUE("config_key")
);
--> statement-breakpoint
CREATE TABLE "api_keys" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"name" text NOT NULL,
	"role" text NOT NULL,
	"hash" text NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL,
	"revoked_at" timestamp (3) with time zone,
	"expires_at" timestamp (3) with time zone,
	"requests_per_minute" integer DEFAULT 12000 NOT NULL,
	CONSTRAINT "api_keys_hash_unique" UNIQUE("hash")
);
--> statement-breakpoint
CREATE TABLE "sign_ins" (
	"hash" text PRIMARY KEY NOT NULL,
	"kind" text NOT NULL,
	"actor" jsonb NOT NULL,
	"provider" text,
	"seal" text NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
ALTER TABLE "plugin_files" ADD CONSTRAINT "plugin_files_revision_fk" FOREIGN KEY ("plugin","revision") REFERENCES "public"."plugin_revisions"("plugin","revision") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "plugin_revisions" ADD CONSTRAINT "plugin_revisions_plugin_plugins_name_fk" FOREIGN KEY ("plugin") REFERENCES "public"."plugins"("name") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "workspace_files" ADD CONSTRAINT "workspace_files_session_id_sessions_id_fk" FOREIGN KEY ("session_id") REFERENCES "public"."sessions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "inbox" ADD CONSTRAINT "inbox_session_id_sessions_id_fk" FOREIGN KEY ("session_id") REFERENCES "public"."sessions"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "session_chats" ADD CONSTRAINT "session_chats_session_id_sessions_id_fk" FOREIGN KEY ("session_id") REFERENCES "public"."sessions"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "schedule_runs" ADD CONSTRAINT "schedule_runs_schedule_id_schedules_id_fk" FOREIGN KEY ("schedule_id") REFERENCES "public"."schedules"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "memory_notes_owner_id_index" ON "memory_notes" USING btree ("owner","id");--> statement-breakpoint
CREATE INDEX "steers_target_run_id_index" ON "steers" USING btree ("target_run_id");--> statement-breakpoint
CREATE UNIQUE INDEX "team_tasks_run_id_name_index" ON "team_tasks" USING btree ("run_id","name");--> statement-breakpoint
CREATE INDEX "team_tasks_home_id_id_index" ON "team_tasks" USING btree ("home_id","id");--> statement-breakpoint
CREATE INDEX "team_tasks_state_id_index" ON "team_tasks" USING btree ("state","id");--> statement-breakpoint
CREATE INDEX "usage_at_index" ON "usage" USING btree ("at");--> statement-breakpoint
CREATE INDEX "usage_run_id_index" ON "usage" USING btree ("run_id");--> statement-breakpoint
CREATE INDEX "usage_session_id_index" ON "usage" USING btree ("session_id");--> statement-breakpoint
CREATE INDEX "approvals_home_id_call_key_index" ON "approvals" USING btree ("home_id","call_key");--> statement-breakpoint
CREATE INDEX "approvals_state_position_index" ON "approvals" USING btree ("state","position");--> statement-breakpoint
CREATE INDEX "approvals_expires_at_index" ON "approvals" USING btree ("expires_at") WHERE "approvals"."state" = 'pending';--> statement-breakpoint
CREATE UNIQUE INDEX "tool_jobs_once_key_index" ON "tool_jobs" USING btree ("once_key");--> statement-breakpoint
CREATE INDEX "tool_jobs_created_at_index" ON "tool_jobs" USING btree ("created_at") WHERE "tool_jobs"."state" <> 'ended';--> statement-breakpoint
CREATE INDEX "check_batches_state_due_at_index" ON "check_batches" USING btree ("state","due_at") WHERE "check_batches"."state" <> 'taken';--> statement-breakpoint
CREATE INDEX "errand_results_reader_ended_at_index" ON "errand_results" USING btree ("reader","ended_at");--> statement-breakpoint
CREATE UNIQUE INDEX "events_seq_index" ON "events" USING btree ("seq") WHERE "events"."seq" is not null;--> statement-breakpoint
CREATE INDEX "events_id_index" ON "events" USING btree ("id") WHERE "events"."seq" is null;--> statement-breakpoint
CREATE INDEX "events_session_id_seq_index" ON "events" USING btree ("session_id","seq") WHERE "events"."seq" is not null;--> statement-breakpoint
CREATE INDEX "outbox_channel_chat_page_position_index" ON "outbox" USING btree ("channel","chat","page" DESC NULLS FIRST,"position") WHERE "outbox"."state" = 'pending';--> statement-breakpoint
CREATE INDEX "outbox_position_index" ON "outbox" USING btree ("position") WHERE "outbox"."state" in ('unknown', 'failed');--> statement-breakpoint
CREATE INDEX "outbox_tag_index" ON "outbox" USING btree ("tag") WHERE "outbox"."tag" is not null;--> statement-breakpoint
CREATE INDEX "outbox_reply_to_index" ON "outbox" USING btree ("reply_to") WHERE "outbox"."channel" = 'api';--> statement-breakpoint
CREATE INDEX "accounts_linked_to_index" ON "accounts" USING btree ("linked_to");--> statement-breakpoint
CREATE INDEX "search_entries_tokens_index" ON "search_entries" USING gin ("tokens") WITH (fastupdate=off);--> statement-breakpoint
CREATE INDEX "search_entries_kind_at_index" ON "search_entries" USING btree ("kind","at");--> statement-breakpoint
CREATE INDEX "search_entries_source_index" ON "search_entries" USING hash ("source");--> statement-breakpoint
CREATE INDEX "session_chats_channel_chat_index" ON "session_chats" USING btree ("channel","chat");--> statement-breakpoint
CREATE INDEX "sessions_active_at_index" ON "sessions" USING btree ("active_at") WHERE "sessions"."done_seq" < "sessions"."last_seq";--> statement-breakpoint
CREATE INDEX "sessions_parent_id_index" ON "sessions" USING btree ("parent_id") WHERE "sessions"."parent_id" is not null;--> statement-breakpoint
CREATE INDEX "sessions_created_at_id_index" ON "sessions" USING btree ("created_at","id");--> statement-breakpoint
CREATE INDEX "api_runs_actor_id_position_index" ON "api_runs" USING btree ("actor_id","position");--> statement-breakpoint
CREATE INDEX "pairings_session_id_index" ON "pairings" USING btree ("session_id");--> statement-breakpoint
CREATE INDEX "chat_messages_channel_chat_thread_index" ON "chat_messages" USING btree ("channel","chat","thread") WHERE "chat_messages"."thread" is not null;--> statement-breakpoint
CREATE INDEX "chat_messages_slot_index" ON "chat_messages" USING btree ("slot") WHERE "chat_messages"."slot" is not null;--> statement-breakpoint
CREATE INDEX "alert_deliveries_id_index" ON "alert_deliveries" USING btree ("id") WHERE "alert_deliveries"."state" = 'pending';--> statement-breakpoint
CREATE INDEX "alert_deliveries_trouble_index" ON "alert_deliveries" USING btree ("received_at") WHERE "alert_deliveries"."state" in ('unreadable', 'failed');--> statement-breakpoint
CREATE UNIQUE INDEX "changes_source_identity_index" ON "changes" USING btree ("source","identity");--> statement-breakpoint
CREATE INDEX "changes_at_index" ON "changes" USING btree ("at");--> statement-breakpoint
CREATE INDEX "alerts_key_index" ON "alerts" USING btree ("key");--> statement-breakpoint
CREATE INDEX "incidents_group_joinable_until_index" ON "incidents" USING btree ("group","joinable_until");--> statement-breakpoint
CREATE INDEX "incidents_audience_opened_at_index" ON "incidents" USING btree ("audience","opened_at");--> statement-breakpoint
CREATE INDEX "incidents_opened_at_index" ON "incidents" USING btree ("opened_at");--> statement-breakpoint
CREATE INDEX "incidents_due_at_index" ON "incidents" USING btree ("due_at") WHERE "incidents"."due_at" is not null;--> statement-breakpoint
CREATE INDEX "incidents_id_index" ON "incidents" USING btree ("id") WHERE "incidents"."status" <> 'resolved';--> statement-breakpoint
CREATE INDEX "causes_incident_id_index" ON "causes" USING btree ("incident_id") WHERE "causes"."studied_at" is null;--> statement-breakpoint
CREATE INDEX "rota_overrides_rota_until_index" ON "rota_overrides" USING btree ("rota","until");--> statement-breakpoint
CREATE INDEX "verdicts_playbook_at_index" ON "verdicts" USING btree ("playbook","at");--> statement-breakpoint
CREATE INDEX "reports_name_number_index" ON "reports" USING btree ("name","number");--> statement-breakpoint
CREATE INDEX "reports_created_at_index" ON "reports" USING btree ("created_at");--> statement-breakpoint
CREATE INDEX "schedule_runs_schedule_id_position_index" ON "schedule_runs" USING btree ("schedule_id","position");--> statement-breakpoint
CREATE INDEX "schedule_runs_schedule_id_state_position_index" ON "schedule_runs" USING btree ("schedule_id","state","position");--> statement-breakpoint
CREATE INDEX "schedule_runs_busy_index" ON "schedule_runs" USING btree ("schedule_id") WHERE "schedule_runs"."busy";--> statement-breakpoint
CREATE INDEX "schedule_runs_review_at_index" ON "schedule_runs" USING btree ("review_at") WHERE "schedule_runs"."review_at" is not null;--> statement-breakpoint
CREATE INDEX "schedules_next_run_at_index" ON "schedules" USING btree ("next_run_at");--> statement-breakpoint
CREATE INDEX "silence_copies_silence_id_index" ON "silence_copies" USING btree ("silence_id");--> statement-breakpoint
CREATE INDEX "silence_copies_due_at_index" ON "silence_copies" USING btree ("due_at") WHERE "silence_copies"."due_at" is not null;--> statement-breakpoint
CREATE INDEX "silences_ends_at_index" ON "silences" USING btree ("ends_at");--> statement-breakpoint
CREATE INDEX "silences_sweep_at_index" ON "silences" USING btree ("sweep_at") WHERE "silences"."sweep_at" is not null;--> statement-breakpoint
CREATE INDEX "api_keys_created_at_id_index" ON "api_keys" USING btree ("created_at","id");--> statement-breakpoint
CREATE INDEX "sign_ins_expires_at_index" ON "sign_ins" USING btree ("expires_at");