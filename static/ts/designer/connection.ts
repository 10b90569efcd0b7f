import type { Message, Op, Presence, Refusal, Result } from "./protocol";
import { Signal } from "./signal";

type ConnectionState = "connecting" | "online" | "offline" | "signed out" | "closed";

/** The server's no to an operation. */
export class Refused extends Error {
  constructor(readonly detail: Refusal) {
    super(detail.message);
  }
}

interface Pending {
  op: Op;
  resolve(result: Result): void;
  reject(error: Error): void;
}

const firstRetry = 250;
const slowestRetry = 5000;
const tryAgainLater = 1013;

/** The WebSocket to a draft's room. It reconnects by itself, and sends again what got no answer. */
export class Connection {
  readonly client = crypto.getRandomValues(new Uint32Array(3)).join("-");
  readonly received = new Signal<Message>();
  /** The state has changed, or the number of unanswered operations. */
  readonly changed = new Signal();
  state: ConnectionState = "connecting";
  revision: number | undefined;
  /** Why the server last hung up, until it has saved something again. */
  trouble = "";

  private socket: WebSocket | undefined;
  private readonly pending = new Map<number, Pending>();
  private lastId = 0;
  private retry = firstRetry;

  constructor(
    private readonly draft: string,
    /** The server hangs up on a message of more bytes than this. */
    private readonly largestMessage: number,
  ) {}

  get busy(): boolean {
    return this.pending.size > 0;
  }

  /** Resolves once the connection is up, and has brought a revision. */
  reached(revision = 0): Promise<void> {
    return this.changed.until(() => this.state === "online" && (this.revision ?? 0) >= revision);
  }

  open(): void {
    const url = new URL(`/drafts/${this.draft}/live`, location.href);
    url.protocol = location.protocol.replace("http", "ws");
    url.searchParams.set("client", this.client);
    if (this.revision !== undefined) url.searchParams.set("revision", String(this.revision));
    this.socket = new WebSocket(url);
    this.socket.onmessage = (event: MessageEvent<string>) => {
      this.receive(JSON.parse(event.data) as Message);
    };
    this.socket.onclose = ({ code, reason }) => {
      if (code === tryAgainLater) this.trouble = reason;
      void this.reconnect();
    };
  }

  apply(op: Op): Promise<Result> {
    if (this.state === "closed") return Promise.reject(new Error("This draft is no longer open."));
    return new Promise((resolve, reject) => {
      const id = ++this.lastId;
      this.pending.set(id, { op, resolve, reject });
      this.send({ type: "op", id, op });
      this.changed.emit();
    });
  }

  /** Sends typed changes, and returns the id that the answer will have. */
  push(file: string, updates: unknown[]): number {
    const id = ++this.lastId;
    this.send({ type: "push", id, file, base: this.revision, updates });
    return id;
  }

  show(presence: Presence): void {
    this.send({ type: "presence", presence });
  }

  private send(request: { type: string; id?: number; [field: string]: unknown }): void {
    const text = JSON.stringify(request);
    if (new TextEncoder().encode(text).length > this.largestMessage) {
      const message = `This is too large: one change can carry at most ${this.largestMessage >> 20} MB.`;
      queueMicrotask(() => this.receive({ type: "refused", id: request.id, refusal: { code: "invalid", message } }));
    } else if (this.state === "online") {
      this.socket?.send(text);
    }
  }

  private receive(message: Message): void {
    if (message.type === "welcome" || message.type === "resumed" || message.type === "change") {
      this.revision = message.revision ?? 0;
    }
    if (message.type === "welcome" || message.type === "resumed") {
      this.state = "online";
      if (!this.trouble) this.retry = firstRetry;
      for (const [id, { op }] of this.pending) this.send({ type: "op", id, op });
    }
    if (message.type === "done") this.trouble = "";
    if (message.type === "closed") this.state = "closed";
    this.answer(message);
    this.received.emit(message);
    this.changed.emit();
  }

  private answer({ id = 0, result, refusal }: Message): void {
    const pending = this.pending.get(id);
    this.pending.delete(id);
    if (refusal) pending?.reject(new Refused(refusal));
    else pending?.resolve(result ?? { revision: this.revision ?? 0 });
  }

  private async reconnect(): Promise<void> {
    if (this.state === "closed") return;
    if (this.state !== "signed out") this.state = "offline";
    this.changed.emit();
    // A WebSocket is never told why it was turned away, but the draft's page is.
    const page = await fetch(`/drafts/${this.draft}`, { method: "HEAD" }).catch(() => undefined);
    if (page?.status === 403 || page?.status === 404) {
      this.receive({
        type: "closed",
        refusal: { code: "gone", message: "It has been deleted, or is no longer open to you." },
      });
      return;
    }
    this.state = page?.redirected ? "signed out" : "offline";
    this.changed.emit();
    window.setTimeout(() => {
      this.open();
    }, this.retry);
    this.retry = Math.min(2 * this.retry, slowestRetry);
  }
}
