"""English words in columns' names, by what they say of the column. Each set is a pattern."""


def _any_of(words: str) -> str:
    return "|".join(words.split())


PEOPLE = _any_of("""
    subj subject participant respondent resp person pers individual indiv volunteer informant
    patient pat child infant baby kid boy girl woman mother mom father twin sibling proband donor
    student pupil learner teacher tutor instructor professor worker employee manager
    customer client consumer buyer seller shopper vendor supplier retailer borrower user member
    player athlete runner swimmer skater rider driver coach pitcher batter contestant competitor
    rater judge panell?ist taster assessor observer reviewer reader listener speaker coder examiner
    interviewer doctor physician surgeon nurse therapist technician analyst officer
    author artist singer actor performer baker candidate legislator senator president passenger
""")
ORGANISMS = _any_of("""
    animal rat mouse shrew vole rabbit hamster ferret monkey chimp dog cat cow calf heifer bull
    pig piglet boar horse mare foal sheep ewe lamb goat deer seal whale sire dam pup
    bird chick hen fish frog lizard turtle snake snail crab bee beetle spider larva
    tree plant seedling clone
""")
THINGS = _any_of("""
    household hh family fam pedigree ped couple pair dyad litter brood clutch nest colony hive herd
    flock firm company enterprise establishment business bank employer store
    shop room classroom well stream pond transect quadrat paddock
    cage tank aquarium dish plate vial wafer device sensor curve
    case specimen sample study paper article document doc ref account invoice ticket flight
""")
UNITS = f"{PEOPLE}|{ORGANISMS}|{THINGS}"
"""What a study observes, often several times."""

GROUPS = _any_of("""
    school sch class group grp set cluster unit team club org organi[sz]ation hospital clinic ward
    cent(er|re) lab laboratory restaurant hotel site station location farm plot batch lot machine
    village community neighbou?rhood tract town city commune municipality district county state
    province country nation
""")
"""Many of these are units, but a few are as often the levels of a factor."""

NAMED_UNITS = _any_of("trial item authors game match movie film song book title")
"""These are units if they have names. If they have numbers, those may say when each came."""

ROWS = _any_of("row obs observation record serial seq index idx key name no nr")

CATEGORIES = _any_of("""
    species genus taxon breed variety type categ status party treat condition diagnos region race
    ethnic nationality language gender colou?r occup industr sector dept department
""")
"""Labels for kinds of thing, which mean something beyond the table. These may be parts of words."""

TAXA = _any_of("phylum order family")

TIMES = _any_of("time day week month year date")
AMOUNTS = _any_of("""
    age yr quarter hour minute second period wave visit trend season series episode round cycle
    tenure duration dose rank score count total size dist distance depth temp temperature height
    weight col column coord east easting north northing
""")
"""A column under such a name is a variable even if it runs 1, 2, 3..."""
