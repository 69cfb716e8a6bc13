"""Learn the default opinion engine's weights from data whose licence lets them ship.

python -m nltk.downloader opinion_lexicon pros_cons product_reviews_1 product_reviews_2 wordnet
pip install torch transformers
python -m scripts.learn_opinion_weights
"""

import json

import numpy as np

from explain.opinions.engines.rules.models.linear import WEIGHTS
from explain.opinions.engines.rules.models.network import NETWORK
from scripts.opinion_models import examples, lessons, linear, recurrent, teacher
from scripts.opinion_models.variations import variations


def main() -> None:
    lexicon = examples.read_lexicon()
    listed = [*examples.read_pros_and_cons()]
    labelled = [*examples.read_product_reviews(), *examples.read_written()]
    texts = listed + labelled

    weights = linear.learn(texts, lexicon)
    WEIGHTS.write_text(json.dumps(weights._asdict(), indent=0, separators=(",", ":")) + "\n")

    judge, general = teacher.Teacher(), examples.any_product(texts, lexicon)
    judge.learn(labelled)
    words, meanings = teacher.word_meanings(texts, lexicon)
    asked = [*lessons.questions(texts, general), *variations(labelled, words, meanings)]
    verdicts = list(judge.judge(asked))
    reader = recurrent.learn(lessons.lessons(texts, verdicts, general, weights), words, meanings)
    np.savez_compressed(NETWORK, allow_pickle=False, **recurrent.arrays(reader, words))


if __name__ == "__main__":
    main()
