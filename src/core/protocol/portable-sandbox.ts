/** What the host tells the portable wall, beyond the flags of Node's permission model. */
export interface WallOrder {
  network: boolean;
  /** Holds every worker's folder. It stays closed even inside a workspace. */
  root: string;
  /** What the worker may read. Those inside `root` are its own. */
  own: string[];
}
