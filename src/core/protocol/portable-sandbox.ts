/** What the host tells the portable sandbox, beyond the flags of Node's permission model. */
export interface PortableSandboxOptions {
  network: boolean;
  /** Holds every worker's folder. It stays closed even inside a workspace. */
  root: string;
  /** What the worker may read. Those inside `root` are its own. */
  own: string[];
}
