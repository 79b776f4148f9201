#!/bin/sh
# Makes FOLDER/tillbox a git repository, with a worktree beside it for each patch, as three
# agents would leave them.
set -eu
examples=$(cd "$(dirname "$0")" && pwd)
mkdir "${1:?Name a new folder to make them in.}"
cp -R "$examples/tillbox" "$1"
cd "$1/tillbox"
git init -q -b main
echo __pycache__ > .git/info/exclude
git add .
git -c user.name=example -c user.email=example@example.com commit -q -m "Start tillbox"
for name in cache skip table; do
    git worktree add -q -b "agent/$name" "../$name"
    git -C "../$name" apply "$examples/$name.patch"
done
