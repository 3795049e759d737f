"""English word classes that say what a word names, and how many of it one can have."""

from recollect.claims.lexicon import word_set

# Someone may have several of these, so "my friend" need not be the same one twice.
ACQUAINTANCES = word_set("""friend colleague coworker co-worker neighbour neighbor client customer
    cousin student teammate classmate buddy pal mate roommate flatmate hobby goal project""")
RELATIVES = word_set("""sister brother son daughter aunt uncle niece nephew kid child grandmother
    grandfather grandma grandpa grandson granddaughter dog cat pet puppy kitten""")
HOUSEHOLD = RELATIVES | word_set("""house home flat apartment car baby wedding anniversary rent
    mortgage landlord bike bicycle""")
OCCUPATIONS = word_set("""accountant actor actuary administrator adviser advisor analyst architect
    artist assistant associate attorney auditor baker banker barber barista bartender biologist
    bookkeeper broker builder butcher carpenter cashier ceo cfo chef chemist cleaner clerk coach
    consultant contractor controller coo cook coordinator copywriter counsellor counselor cto
    curator dentist designer dev developer dietitian director doctor driver economist editor
    electrician engineer executive farmer firefighter florist freelancer hairdresser head
    illustrator inspector instructor intern journalist judge lawyer lead lecturer librarian manager
    marketer mechanic midwife nurse officer operator optician paralegal paramedic pharmacist
    photographer physician physicist physiotherapist pilot planner plumber postdoc practitioner
    president principal producer professor programmer psychiatrist psychologist realtor
    receptionist recruiter rep reporter representative researcher resident salesperson scientist
    secretary solicitor specialist sre strategist student supervisor surgeon surveyor teacher
    technician tester therapist trainee translator tutor vet veterinarian vp waiter waitress welder
    worker writer sergeant constable captain lieutenant soldier hygienist buyer apprentice
    fellow registrar dispatcher agent trader barrister sommelier geologist statistician""")
SIDELINES = word_set("volunteer amateur aspiring former retired hobbyist good great bad terrible")
JOB_WORDS = word_set("job role position title occupation profession career gig offer")
COMPANY_WORDS = word_set("""inc ltd llc gmbh corp co labs lab bank group systems technologies tech
    media health hospital software consulting partners industries solutions studio studios capital
    logistics energy analytics robotics company startup firm agency motors""")
PASTIME_GROUPS = word_set("""club gym choir band team society league class group church meeting call
    channel party community guild committee board""")
WORKPLACES = COMPANY_WORDS | word_set("""bakery school university shop store restaurant cafe clinic
    library factory warehouse nonprofit charity hotel bar pharmacy museum bookstore college
    council government ministry newspaper airline railway police army navy supermarket gallery""")
DWELLINGS = word_set("""flat apartment house studio cottage condo dorm bungalow loft townhouse
    cabin suburbs countryside city village farm""")
LANGUAGES = word_set("""english french german spanish portuguese italian dutch swedish polish
    russian arabic hindi chinese mandarin japanese korean turkish""")
# Heads that a second mention drops: "the CI pipeline" is "CI".
CONTAINERS = word_set("pipeline job system server app cluster process instance environment call")
STREETS = word_set("street st road rd avenue ave lane drive boulevard square way")
ROOMS = word_set("room floor building gate desk hall suite level terminal")

# Nouns whose value is one word or name: "the log level is debug".
ATTRIBUTES = word_set("""name lastname surname nickname username handle codename title level mode
    status state priority severity branch region zone theme language locale timezone format
    password color colour tier plan provider vendor editor shell engine backend database framework
    license licence currency location venue address host hostname channel strategy policy
    city country algorithm
    major pronouns type size owner lead manager captain bank carrier system method""")
SINGULARS = word_set("employer company job role occupation home spouse partner boss car school")
UNIQUE_MARKERS = word_set("""favorite favourite fave fav default primary main preferred go-to best
    largest biggest top only closest nearest oldest youngest""")
# Words that a topic is named with or without: "the standup (meeting) (time)".
PADDING = word_set("""new current old value number version date time day meeting service count
    setting dose dosage amount diet length duration price
    whole entire own usual regular total back around scheduled set planned""")
LOG_LABELS = word_set("""todo fixme note notes idea tip warning warn error info debug trace question
    answer q a example bug issue task action item step reminder summary fact ps nb re subject
    user assistant system see source quote log entry event result output input message id""")
RECORD_KEYS = word_set("name id title service host server project app user item env environment")

# The words of one line exclude each other; words joined by a slash mean the same.
_EXCLUSIVE = {
    "colour": "red orange yellow green blue purple pink brown black white gray/grey silver blonde",
    "switch": "enabled/on/active/activated/live/true "
    "disabled/off/inactive/deactivated/false/paused",
    "access": "public private/internal/invite-only",
    "door": "open/reopened closed/shut/resolved/fixed",
    "health": "up/online/healthy down/offline/unhealthy/broken",
    "occupancy": "free/available/vacant occupied/booked/taken/busy/unavailable",
    "need": "required/mandatory/compulsory optional",
    "permission": "allowed/permitted forbidden/banned/prohibited/disallowed",
    "lifecycle": "supported/stable/recommended deprecated/unsupported/obsolete beta/experimental",
    "verdict": "approved/accepted rejected/declined/denied pending",
    "progress": "done/finished/complete/completed blocked/stalled ongoing/unblocked",
    "result": "passing failing",
    "lock": "locked/frozen unlocked/unfrozen",
    "writing": "read-only writable/read-write",
    "shade": "dark light",
    "length": "long short",
    "diet": "vegan/plant-based vegetarian/veggie pescatarian/pescetarian omnivore/meat-eater",
    "marital": "single engaged married divorced/separated widowed",
    "presence": "remote/remotely hybrid on-site/onsite/in-person",
    "hours": "full-time part-time",
    "frequency": "hourly daily/nightly weekly biweekly/fortnightly monthly quarterly "
    "yearly/annually/annual",
    "daypart": "morning/mornings afternoon/afternoons evening/evenings night/nights",
}
EXCLUSIVE = {
    word: (kind, group.split("/")[0])
    for kind, groups in _EXCLUSIVE.items()
    for group in groups.split()
    for word in group.split("/")
}
TRANSPORT = {
    "bike": "bike", "bicycle": "bike", "cycle": "bike", "walk": "foot", "foot": "foot",
    "drive": "car", "car": "car", "bus": "bus", "train": "train", "tram": "tram",
    "subway": "metro", "metro": "metro", "tube": "metro", "ferry": "ferry", "scooter": "scooter",
}  # fmt: skip
ROUTINE_VERBS = word_set("wake wake_up get_up go start finish sleep leave")

# Regions hold towns, so living in one does not exclude living in the other.
REGIONS = word_set("""afghanistan albania algeria angola argentina armenia australia austria
    azerbaijan bangladesh belarus belgium bolivia bosnia brazil bulgaria cambodia cameroon canada
    chile china colombia costa_rica croatia cuba cyprus czechia czech_republic denmark ecuador egypt
    england estonia ethiopia finland france georgia germany ghana greece guatemala hungary iceland
    india indonesia iran iraq ireland israel italy jamaica japan jordan kazakhstan kenya korea
    south_korea latvia lebanon lithuania malaysia malta mexico mongolia morocco nepal netherlands
    new_zealand nigeria norway pakistan panama paraguay peru philippines poland portugal qatar
    romania russia rwanda saudi_arabia scotland senegal serbia slovakia slovenia south_africa spain
    sri_lanka sweden switzerland taiwan tanzania thailand tunisia turkey uae uganda uk ukraine
    united_kingdom united_states uruguay us usa venezuela vietnam wales zambia zimbabwe
    alabama alaska arizona arkansas california colorado connecticut delaware florida hawaii idaho
    illinois indiana iowa kansas kentucky louisiana maine maryland massachusetts michigan minnesota
    mississippi missouri montana nebraska nevada new_hampshire new_jersey new_mexico north_carolina
    north_dakota ohio oklahoma oregon pennsylvania rhode_island south_carolina south_dakota
    tennessee texas utah vermont virginia west_virginia wisconsin wyoming ontario quebec alberta
    british_columbia bavaria catalonia queensland europe asia africa america scandinavia""")

LIKING = word_set("""like love enjoy adore appreciate admire dig prefer fancy relish favor favour
    warm_up gravitate""")
DISLIKING = word_set("dislike hate detest loathe despise")
# "I can't stand" is a dislike; "I can stand" is not much of a liking.
TOLERATING = word_set("stand bear stomach abide tolerate handle care")
OUTGROWING = word_set("go_off grow_out outgrow")
FOND = word_set("""into fan fond keen drawn interested obsessed fascinated captivated hooked crazy
    impressed passionate partial sucker lover addicted""")
AVERSE = word_set("sick tired bored averse")
PRAISE = word_set("""fascinating engaging captivating wonderful great amazing delicious enjoyable
    interesting beautiful brilliant fantastic compelling relaxing appealing""")
SCORN = word_set("""boring dull tedious awful terrible disgusting gross annoying overrated revolting
    repulsive vile horrible nauseating unpleasant exhausting unbearable repetitive tiresome""")
# A liking for an author's books, or for the idea of a trip, is a liking for the author or the trip.
MEDIA = {
    "music": "music", "song": "music", "songs": "music", "album": "music", "albums": "music",
    "movie": "film", "movies": "film", "film": "film", "films": "film", "cinema": "film",
    "book": "book", "books": "book", "novel": "book", "novels": "book", "food": "food",
    "cuisine": "food", "game": "game", "games": "game",
}  # fmt: skip
CARRIERS = frozenset(MEDIA) | word_set("""work works style stuff genre genres idea theme themes
    topic topics story stories sound taste era kind type good big huge lot more reading listening
    watching eating drinking playing visiting exploring traveling travelling going writing acting
    performances director author actor actress artist composer band feature featuring explore
    involving deal set how based delve focus focused centered bit little""")
SCHOOLS = word_set("school university college academy institute high elementary primary nursery")
ENVIRONMENTS = word_set("staging production prod dev development test local sandbox qa eu us")
DISTRICTS = word_set("neighbourhood neighborhood suburb district borough quarter part_of side_of")
# One is any of these at a place without working there.
VISITORS = word_set("""member regular patient customer client guest fan volunteer donor parent
    visitor subscriber user beginner newbie pro natural mess disaster wreck""")
PARTIES = word_set("boss owner landlord partner wife husband mother father mentor contact sponsor")
PEOPLE = OCCUPATIONS | RELATIVES | PARTIES
