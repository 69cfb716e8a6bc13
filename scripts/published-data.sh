#!/bin/sh
# Put the published engine's data, and the corpora that the default engine learns from, into .venv.
# They come from conda-forge through micromamba, for a machine that cannot reach NLTK's and spaCy's
# own downloads.
set -eu
umask 022 # NLTK reads no file that another account can write
cd "$(dirname "$0")/.."

corpora=.venv/nltk_data/corpora
packages=$(.venv/bin/python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

unpack() {
    MAMBA_ROOT_PREFIX="$scratch/root" micromamba create --quiet --yes --no-deps \
        --prefix "$scratch/$1" --channel conda-forge "$2"
}

if [ ! -d "$packages/en_core_web_sm" ]; then
    unpack parser spacy-model-en_core_web_sm=3.8.0
    find "$scratch/parser" -type d -name 'en_core_web_sm*' -prune -exec cp -RL {} "$packages" \;
fi

if [ ! -d "$corpora" ]; then
    unpack nltk nltk_data=2022.05.27
    rm -rf "$corpora.part"
    mkdir -p "$corpora.part"
    for name in wordnet sentiwordnet opinion_lexicon pros_cons product_reviews_1 product_reviews_2; do
        cp -RL "$scratch/nltk/lib/nltk_data/corpora/$name" "$corpora.part"
    done
    mv "$corpora.part" "$corpora"
fi
