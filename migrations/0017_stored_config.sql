CREATE TABLE "config_entries" (
	"section" text NOT NULL,
	"id" text NOT NULL,
	"written" json NOT NULL,
	"version" integer NOT NULL,
	"position" integer NOT NULL,
	"made_by" text NOT NULL,
	"replaced_by" text,
	"told" text,
	CONSTRAINT "config_entries_section_id_pk" PRIMARY KEY("section","id")
);
--> statement-breakpoint
CREATE TABLE "config_processes" (
	"id" uuid PRIMARY KEY NOT NULL,
	"name" text NOT NULL,
	"reloaded_at" integer NOT NULL,
	"digests" json NOT NULL,
	"problem" text,
	"needs_restart" json NOT NULL,
	"seen_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "config_state" (
	"id" integer PRIMARY KEY DEFAULT 1 NOT NULL,
	"revision" integer DEFAULT 0 NOT NULL,
	"reloaded_at" integer DEFAULT 0 NOT NULL,
	"digests" json DEFAULT '{}'::json NOT NULL
);
