/** A Git repository, which git's real HTTP backend serves. */
import { spawn } from 'node:child_process';
import { mkdir, rm, symlink, writeFile } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { stringify } from 'yaml';
import { run } from './command.js';

/** `null` removes a file, and `{ link }` makes a symbolic link. */
export type Tree = Record<string, string | Buffer | object | null>;

export class GitRepository {
  constructor(readonly directory: string) {}

  async git(...args: string[]) {
    const settings = ['user.name=Test', 'user.email=test@example.test', 'commit.gpgSign=false', 'tag.gpgSign=false'];
    return (await run('git', [...settings.flatMap((each) => ['-c', each]), ...args], { cwd: this.directory })).trim();
  }

  async init() {
    await this.git('init', '--quiet', '--initial-branch=main');
    return this;
  }

  /** Returns the commit's hash. */
  async commit(tree: Tree, tag?: string) {
    for (const [name, content] of Object.entries(tree)) {
      const path = join(this.directory, name);
      await mkdir(dirname(path), { recursive: true });
      await rm(path, { force: true, recursive: true });
      if (typeof content === 'string' || Buffer.isBuffer(content)) await writeFile(path, content);
      else if (content && 'link' in content) await symlink(String(content.link), path);
      else if (content) await writeFile(path, stringify(content));
    }
    await this.git('add', '--all');
    await this.git('commit', '--quiet', '--allow-empty', '--message=A change');
    if (tag) await this.git('tag', '--annotate', '--message=A release', tag);
    return this.git('rev-parse', 'HEAD');
  }

  /** `path` is the part of the request's URL below the repository. */
  async answer(path: string, request: IncomingMessage, response: ServerResponse) {
    const [pathInfo, query = ''] = path.split('?');
    const backend = spawn('git', ['http-backend'], {
      env: {
        PATH: process.env.PATH,
        GIT_PROJECT_ROOT: join(this.directory, '.git'),
        GIT_HTTP_EXPORT_ALL: '1',
        GIT_PROTOCOL: String(request.headers['git-protocol'] ?? ''),
        HTTP_CONTENT_ENCODING: request.headers['content-encoding'] ?? '',
        CONTENT_TYPE: request.headers['content-type'] ?? '',
        REQUEST_METHOD: request.method,
        PATH_INFO: pathInfo,
        QUERY_STRING: query,
      },
    });
    request.pipe(backend.stdin.on('error', () => undefined));
    const output = await buffer(backend.stdout);
    const end = output.indexOf('\r\n\r\n');
    const lines = output.toString('latin1', 0, end).split('\r\n');
    const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
    response.writeHead(parseInt(Status), headers).end(output.subarray(end + 4));
  }
}
