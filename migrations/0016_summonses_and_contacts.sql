CREATE TABLE "summons_attempts" (
	"id" uuid PRIMARY KEY NOT NULL,
	"channel" text NOT NULL,
	"way" text NOT NULL,
	"person" text NOT NULL,
	"address" text NOT NULL,
	"purpose" text NOT NULL,
	"title" text NOT NULL,
	"state" text NOT NULL,
	"why" text,
	"ref" text,
	"begun_at" timestamp (3) with time zone NOT NULL,
	"deadline" timestamp (3) with time zone NOT NULL,
	"follow_at" timestamp (3) with time zone,
	"repeats" boolean DEFAULT false NOT NULL,
	"link_hash" text,
	"reply_code" text,
	"acknowledged_at" timestamp (3) with time zone
);
--> statement-breakpoint
CREATE TABLE "contacts" (
	"person" text NOT NULL,
	"channel" text NOT NULL,
	"address" text NOT NULL,
	"verified_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "contacts_person_channel_address_pk" PRIMARY KEY("person","channel","address")
);
--> statement-breakpoint
CREATE TABLE "contact_codes" (
	"id" uuid PRIMARY KEY NOT NULL,
	"person" text NOT NULL,
	"channel" text NOT NULL,
	"address" text NOT NULL,
	"code" text NOT NULL,
	"tries_left" integer NOT NULL,
	"sent_at" timestamp (3) with time zone NOT NULL,
	"forget_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
ALTER TABLE "outbox" ADD COLUMN "summoned" jsonb;--> statement-breakpoint
ALTER TABLE "outbox" ADD COLUMN "attempt_id" uuid;--> statement-breakpoint
ALTER TABLE "outbox" ADD COLUMN "wanted" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "chat_messages" ADD COLUMN "kind" text;--> statement-breakpoint
CREATE INDEX "summons_attempts_person_begun_at_index" ON "summons_attempts" USING btree ("person","begun_at");--> statement-breakpoint
CREATE INDEX "summons_attempts_channel_address_begun_at_index" ON "summons_attempts" USING btree ("channel","address","begun_at");--> statement-breakpoint
CREATE INDEX "summons_attempts_ref_index" ON "summons_attempts" USING btree ("ref") WHERE "summons_attempts"."ref" is not null;--> statement-breakpoint
CREATE INDEX "summons_attempts_link_hash_index" ON "summons_attempts" USING btree ("link_hash") WHERE "summons_attempts"."link_hash" is not null;--> statement-breakpoint
CREATE INDEX "summons_attempts_follow_at_index" ON "summons_attempts" USING btree ("follow_at") WHERE "summons_attempts"."follow_at" is not null;--> statement-breakpoint
CREATE INDEX "contact_codes_person_index" ON "contact_codes" USING btree ("person");--> statement-breakpoint
CREATE INDEX "outbox_due_at_index" ON "outbox" USING btree ("due_at") WHERE "outbox"."state" = 'pending' and "outbox"."way" is not null;--> statement-breakpoint
CREATE INDEX "outbox_attempt_id_index" ON "outbox" USING btree ("attempt_id") WHERE "outbox"."attempt_id" is not null;--> statement-breakpoint
CREATE INDEX "outbox_tag_session_id_index" ON "outbox" USING btree ("tag","session_id") WHERE "outbox"."wanted";